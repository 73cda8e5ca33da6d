import { readdirSync, readFileSync } from 'node:fs'
import * as core from 'bitloom'
import * as gridmate from 'bitloom/formats/gridmate'
import * as gvas from 'bitloom/formats/gvas'
import * as unreal from 'bitloom/formats/unreal'
import * as fp from 'bitloom/fp-ts'
import * as replication from 'bitloom/replication'
import { expect, test } from 'vitest'

const folder = new URL('definitions/', import.meta.url)
const source = readdirSync(folder)
  .map((name) => readFileSync(new URL(name, folder), 'utf8'))
  .join('\n')
  .replace(/\/\*[^]*?\*\/|\/\/.*/g, '')

/** By the name that the definitions give each module: the module, and its exports that have no stored format. */
const modules = {
  b: [
    core,
    [
      'CodecError',
      'activeBackend',
      'asReceived',
      'blendAs',
      'decodeStream',
      'equals',
      'failWith',
      'setBackend',
      'sizeBounds',
    ],
  ],
  r: [
    replication,
    [
      ...['attachWebSocket', 'attachColyseusClient', 'attachColyseusRoom', 'createClient', 'request'],
      ...['createHistory', 'createInterest', 'createPrediction', 'inputs', 'predicted'],
      ...['createPlayback', 'interpolator', 'decodeWithReferences', 'resolveReferences'],
    ],
  ],
  fp: [fp, ['Invariant', 'URI', 'getEq']],
  unreal: [unreal, []],
  gridmate: [gridmate, []],
  saves: [gvas, ['property']],
  m: [gridmate.marshalers({ endian: 'big' }), []],
} satisfies Record<string, [object, string[]]>

test.for(Object.entries(modules))(
  'the corpus uses every format of %s',
  ([prefix, [module, storeNothing]]) => {
    const unused = Object.keys(module).filter((name) => !new RegExp(`\\b${prefix}\\.${name}\\b`).test(source))
    expect(unused.sort()).toEqual([...storeNothing].sort())
  },
)
