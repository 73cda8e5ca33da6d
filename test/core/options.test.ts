import * as b from 'bitloom'
import * as gridmate from 'bitloom/formats/gridmate'
import * as unreal from 'bitloom/formats/unreal'
import * as fp from 'bitloom/fp-ts'
import * as inspect from 'bitloom/inspect'
import * as io from 'bitloom/io-ts'
import * as r from 'bitloom/replication'
import * as testing from 'bitloom/testing'
import * as t from 'io-ts'
import { describe, expect, it } from 'vitest'
import { fromHex, issueOf, toHex, valueOf } from '../support/bytes.js'

// What plain JavaScript lets through, and what TypeScript does when the options are in a variable.
type Untyped = Record<string, (...given: unknown[]) => unknown>
const js = { ...b, ...r, ...inspect, ...fp, ...io, ...unreal, ...testing } as unknown as Untyped
const { u8, u16 } = b
const Unit = b.struct({ hp: u16 })
const Body = r.component({ hp: u16 })
const packet = fromHex('01 00')
const same = (value: unknown) => value

describe('a function that takes no options', () => {
  const overOneCodec =
    'vec2 vec3 vec4 quat bigEndian littleEndian msbFirst blendAs sizeBounds option delta reference always onChange initialOnly ownerOnly nonOwner teamOnly inputs'

  it.each<[string, unknown[]]>([
    ...overOneCodec.split(' ').map((name): [string, unknown[]] => [name, [u8]]),
    ['struct', [{ hp: u8 }]],
    ['extend', [{ hp: u8 }]],
    ['tuple', [[u8]]],
    ['flags', [['a']]],
    ['bitSet', [3]],
    ['bits', [3]],
    ['ranged', [1, 2]],
    ['bigRanged', [1n, 2n]],
    ['magic', ['A']],
    ['literal', [1]],
    ['bind', ['a', () => u8]],
    ['imap', [same, same]],
    ['refine', [same, 'no']],
    ['presentIf', [true, u8]],
    ['recursive', [() => u8]],
    ['withLengths', [{}, () => u8]],
    ['instance', [Object, Unit]],
    ['instance', [Object, Unit, same]],
    ['crc32', [packet]],
    ['either', [u8, u8]],
    ['validated', [t.number]],
    ['atVersion', [1, u8]],
    ['byVersion', [u8, { 2: u16 }]],
    ['priority', [1, u8]],
    ['serializeInt', [5]],
    ['packedVector', [1, 20]],
    ['formatTrace', [inspect.trace(Unit, packet)]],
    ['formatSizeReport', [inspect.sizeReport(Unit)]],
  ])('%s refuses them, but not the index that map passes', (name, given) => {
    expect(() => js[name]!(...given, { endian: 'big' })).toThrow(new RegExp(`^${name}: takes no options`))
    expect(js[name]!(...given, 0, [])).toBeDefined()
  })

  it("is so among GridMate's too", () => {
    const marshalers = gridmate.marshalers({ endian: 'big' })
    const { vector, float16 } = marshalers as unknown as Untyped
    expect(() => vector!(u8, { length: u8 })).toThrow(new TypeError('vector: takes no options, got length'))
    expect(() => float16!(0, 1, { clamp: false })).toThrow(
      new TypeError('float16: takes no options, got clamp'),
    )
    expect(toHex([u8].map(marshalers.vector)[0]!.encode([7]))).toBe('00 01 07')
  })
})

it.each<[string, unknown[], string]>([
  ['padding', [8, { strict: 'no' }], 'strict must be a boolean, got "no"'],
  ['align', [8, { strict: 'no' }], 'strict must be a boolean, got "no"'],
  ['quantized', [{ min: 0, max: 1, bits: 8, clamp: 1 }], 'clamp must be a boolean, got 1'],
  ['quantized', [{ min: 0, max: 1, step: '0.1' }], 'step must be above zero, got "0.1"'],
  ['versioned', [1, u8, { acceptNewer: 'yes' }], 'acceptNewer must be a boolean, got "yes"'],
  ['checksummed', [u8, { name: 1 }], 'name must be a string, got 1'],
  ['custom', [{ read: same, write: same, name: 1 }], 'name must be a string, got 1'],
  ['custom', [{ read: same, write: same, examples: 1 }], 'examples must be an array'],
  ['decodeVersioned', [u8, packet, 2], 'expected an object of options, got 2'],
  ['trace', [u8, packet, 2], 'expected an object of options, got 2'],
  ['sizeReport', [u8, [], 2], 'expected an object of options, got 2'],
  ['formatTraceHtml', [inspect.trace(Unit, packet), 'Hit'], 'give the title as { title }'],
])('%s refuses a setting of the wrong type (%#)', (name, given, problem) => {
  expect(() => js[name]!(...given)).toThrow(new TypeError(`${name}: ${problem}`))
})

describe('options that functions may share', () => {
  const shared = { maxBytes: 100, versions: [1], port: 80, speed: 2, game: 'arena' }

  it.each<[string, unknown[], string, string]>([
    ['decodeStream', [Unit], 'maxbytes', 'maxBytes'],
    ['decodeVersioned', [Unit, packet], 'verison', 'version'],
    ['decodeWithReferences', [Unit, packet], 'refrences', 'references'],
    ['equals', [Unit], 'Version', 'version'],
    ['asReceived', [Unit], 'max_depth', 'maxDepth'],
    ['trace', [Unit, packet], 'maxField', 'maxFields'],
    ['sizeReport', [Unit, []], 'maxItens', 'maxItems'],
    ['formatTraceHtml', [inspect.trace(Unit, packet)], 'titel', 'title'],
    ['toType', [Unit], 'nmae', 'name'],
    ['toBytesType', [Unit], 'maxBytess', 'maxBytes'],
    ['createSender', [Body], 'verison', 'version'],
    ['createReceiver', [Body], 'Into', 'into'],
    ['interpolator', [Unit], 'teleport', 'teleports'],
    ['arbitrary', [Unit], 'override', 'overrides'],
    ['checkLaws', [Unit], 'rnus', 'runs'],
  ])("%s refuses a misspelt key, and passes over the program's own", (name, given, slip, meant) => {
    expect(() => js[name]!(...given, { [slip]: 1 })).toThrow(
      new TypeError(`${name}: there is no option "${slip}": did you mean "${meant}"?`),
    )
    expect(() => js[name]!(...given, shared)).not.toThrow()
  })

  it('refuses a misspelt down in a migration', () => {
    const migration = { up: (n: number) => n, dwon: (n: number) => n }
    expect(() => r.versioned(1, u8).migrate(2, u16, migration)).toThrow('did you mean "down"?')
  })
})

describe("endian in a call's options", () => {
  const big = { endian: 'big', maxBytes: 100 } as const
  const problem = 'endian: a call has no such option: wrap the codec in bigEndian'

  it('is refused where the bytes would come in another order', () => {
    expect(() => Unit.encode({ hp: 1 }, big)).toThrow(problem)
    expect(() => Unit.encodeInto({ hp: 1 }, new Uint8Array(2), 0, big)).toThrow(problem)
    expect(() => b.string({ length: u16 }).encode('', big)).toThrow(problem)
    expect(() => b.checksummed(u8).encode(1, big)).toThrow(problem)
    expect(() => r.delta(Unit).diff({ hp: 1 }, { hp: 2 }, big)).toThrow(problem)
    for (const result of [
      Unit.decode(packet, big),
      Unit.decodePrefix(packet, big),
      r.decodeVersioned(Unit, packet, big),
      r.delta(Unit).patch({ hp: 1 }, packet, big),
    ])
      expect(issueOf(result).message).toBe(problem)
    expect(() => b.decodeStream(Unit, big)).toThrow(new TypeError(problem))
    expect(() => io.toBytesType(Unit, big)).toThrow(new TypeError(problem))
    expect(() => r.createSender(Body, big)).toThrow(new TypeError(problem))
    expect(() => r.createReceiver(Body, big)).toThrow(new TypeError(problem))
  })

  it('passes where a writer with the same options gives the same bytes', () => {
    for (const codec of [
      b.bigEndian(Unit),
      b.struct({ hp: b.uint(16, { endian: 'big' }) }),
      b.msbFirst(Unit),
    ]) {
      const writer = new b.BitWriter(big)
      writer.write(codec, { hp: 1 })
      expect([toHex(codec.encode({ hp: 1 }, big)), toHex(writer.toBytes())]).toEqual(['00 01', '00 01'])
    }
    const little = { ...big, endian: 'little' }
    expect(valueOf(Unit.decode(packet, little))).toEqual({ hp: 1 })
  })

  it('passes where the result has no byte order', () => {
    expect(b.equals(Unit, big)({ hp: 1 }, { hp: 1 })).toBe(true)
    expect(b.asReceived(Unit, big)({ hp: 1 })).toEqual({ hp: 1 })
    expect(io.toType(Unit, big).is({ hp: 1 })).toBe(true)
    expect(inspect.sizeReport(b.string({ length: u16 }), ['a'], big).totalBits).toBe(24)
    expect(inspect.trace(Unit, packet, big).root.value).toEqual({ hp: 256 })
    testing.checkLaws(Unit, { ...big, runs: 5 })
  })
})
