import assert from 'node:assert/strict'
import { join } from 'node:path'
import { describe, test } from 'node:test'
import { entryPoints, node, peers, programOf, project, rootPackage, tool } from './project.mjs'

const suite =
  programOf('jest-suite.ts') +
  entryPoints
    .filter((name) => name !== 'bitloom/compiled/v1')
    .map(
      (name, index) => `import * as entry${index} from '${name}'
    test('${name} loads', () => expect(Object.keys(entry${index})).not.toEqual([]))\n`,
    )
    .join('')

// A file of its own, because a compiled module ends code generation.
const compiledSuite = `import { expect, test } from '@jest/globals'
  import { Move } from './net.compiled.js'
  test('a compiled module loads', () => expect([...Move.encode({ id: 258, x: 3 })]).toEqual([2, 1, 3]))`
const net = "import { struct, u16, u8 } from 'bitloom'\nexport const Move = struct({ id: u16, x: u8 })"

const babel = {
  presets: [['@babel/preset-env', { targets: { node: 'current' } }], '@babel/preset-typescript'],
}
const tsconfig = (module, moduleResolution) => ({
  compilerOptions: {
    module,
    moduleResolution,
    target: 'es2022',
    strict: true,
    skipLibCheck: true,
    esModuleInterop: true,
  },
})
const tools = [
  'jest',
  '@jest/globals',
  'jest-environment-jsdom',
  'ts-jest',
  'typescript',
  '@babel/preset-env',
  '@babel/preset-typescript',
]
const packages = {
  ...peers,
  '@types/node': rootPackage('@types/node'),
  ...Object.fromEntries(tools.map((name) => [name, tool(name)])),
}

/** The usual way to have Jest find `net.ts` when a TypeScript file imports `./net.js`. */
const moduleNameMapper = { '^(\\./net.*)\\.js$': '$1' }

/** None of them says anything about bitloom. */
const setups = {
  'babel-jest, CommonJS': { files: { 'babel.config.json': babel } },
  'ts-jest, CommonJS': {
    files: { 'tsconfig.json': tsconfig('commonjs', 'node') },
    jest: { preset: 'ts-jest' },
  },
  'babel-jest, ES modules': {
    files: { 'babel.config.json': babel },
    jest: { extensionsToTreatAsEsm: ['.ts'] },
    isEsm: true,
  },
  'ts-jest, ES modules': {
    files: { 'tsconfig.json': tsconfig('esnext', 'bundler') },
    jest: { preset: 'ts-jest/presets/default-esm' },
    isEsm: true,
  },
}

describe('Jest', { concurrency: 2 }, () => {
  for (const [name, { files, jest = {}, isEsm }] of Object.entries(setups))
    test(`${name}, in the node and jsdom environments`, async () => {
      const app = project(
        {
          ...files,
          'package.json': { type: isEsm ? 'module' : 'commonjs', jest: { ...jest, moduleNameMapper } },
          'net.ts': net,
          'compiled.test.ts': compiledSuite,
          'node.test.ts': suite,
          'jsdom.test.ts': `/** @jest-environment jsdom */\n${suite}`,
        },
        packages,
      )
      await node(app, 'node_modules/bitloom/dist/cli/bin.js', 'compile', 'net.ts', '-o', 'net.compiled.ts')
      const flags = isEsm ? ['--experimental-vm-modules'] : []
      const report = await node(
        app,
        ...flags,
        tool('jest/bin/jest.js'),
        '--runInBand',
        '--cacheDirectory',
        join(app, '.cache'),
      )
      assert.match(report, /Test Suites: 3 passed/)
    })
})
