import { inspect, isDeepStrictEqual } from 'node:util'
import type { Codec, CodecError, CodecOptions } from 'bitloom'
import fc from 'fast-check'
import { damagedBytes, damagedValue, damages } from '../../../src/testing/laws/damage.js'
import { frozen } from '../../corpus/frozen.js'
import { load } from './load.js'

export interface Sample {
  value: unknown
  bytes?: Uint8Array
  options?: CodecOptions | undefined
}

export interface Subject {
  name: string
  codec: Codec<unknown>
  /** These are tried as they are, and damaged. */
  samples: Sample[]
}

export interface Findings {
  compiled: number
  flat: number
  /** The messages, by the subject's name. */
  refused: Record<string, string>
  disagreements: string[]
  /** The subjects that never ran a compiled function. */
  interpreted: string[]
  fallbacks: number
  /** The ways in which calls ended: `'ok'`, or an issue's code. */
  outcomes: string[]
}

type Call = readonly [what: string, input: unknown, call: (codec: Codec<unknown>) => unknown]

const DAMAGES = fc.sample(damages(), { seed: 1, numRuns: 64 })
const MORE_OPTIONS = [
  { maxBytes: 2 },
  { maxItems: 1 },
  { maxDepth: 0 },
  { maxEmptyItems: 0 },
  { version: 99 },
  { endian: 'big' },
]

/** Compiles each subject into a module of its own, so that none has the use of what another brought along. */
export async function compare(subjects: Subject[]): Promise<Findings> {
  const findings: Findings = {
    compiled: 0,
    flat: 0,
    refused: {},
    disagreements: [],
    interpreted: [],
    fallbacks: 0,
    outcomes: [],
  }
  for (const [index, { name, codec, samples }] of subjects.entries()) {
    const loaded = await load(codec).catch(({ message }) => void (findings.refused[name] = message))
    if (!loaded) continue
    const calls = samples.flatMap((sample, at) => [...callsOf(codec, sample, index + at)])
    for (const [what, input, call] of calls) {
      // A flat codec words its messages itself.
      const [expected, actual] = [codec, loaded.It].map((each) => outcomeOf(() => call(each), !loaded.isFlat))
      if (!findings.outcomes.includes(expected!.code)) findings.outcomes.push(expected!.code)
      if (isDeepStrictEqual(actual, expected)) continue
      findings.disagreements.push(`${name}: ${what} ${inspect({ input, expected, actual }, { depth: 6 })}`)
      break
    }
    const counts = loaded.counts()
    findings.compiled++
    findings.fallbacks += counts.fallbacks
    if (loaded.isFlat) findings.flat++
    if (counts.calls === 0) findings.interpreted.push(name)
  }
  return findings
}

function* callsOf(codec: Codec<unknown>, { value, bytes, options }: Sample, seed: number): Generator<Call> {
  const written = codec.tryEncode(value, options)
  const payload = bytes ?? (written._tag === 'Right' ? written.right : new Uint8Array())
  const size = payload.length
  for (const given of [options, ...MORE_OPTIONS.map((more) => ({ ...options, ...more }))]) {
    yield encoding(value, given)
    yield encodingInto(value, size + 5, 2, given)
    yield* decodings(payload, given)
  }
  for (const [room, offset] of [
    [size, 0],
    [size, 1],
    [size >> 1, 0],
    [1, 2],
    [size, -1],
  ] as const)
    yield encodingInto(value, room, offset, options)
  for (const input of [Uint8Array.of(...payload.subarray(0, 999), 0), payload.slice().buffer, 'no bytes'])
    yield* decodings(input as Uint8Array, options)
  for (const damage of DAMAGES[seed % DAMAGES.length]!) {
    const damaged = damagedValue(value, damage)
    yield encoding(damaged, options)
    yield encodingInto(damaged, size >> 1, 0, options)
    for (const input of damagedBytes(payload, damage)) yield* decodings(input, options)
  }
}

function encoding(value: unknown, options?: CodecOptions): Call {
  return ['encode', { value, options }, (codec) => codec.encode(value, options)]
}

function encodingInto(value: unknown, room: number, offset: number, options?: CodecOptions): Call {
  const call = (codec: Codec<unknown>) => {
    const target = new Uint8Array(room)
    // An array that is used again and again gets a view, and so another function.
    for (let time = 0; time < 9 && !options; time++) codec.encodeInto(value, target, offset)
    return [codec.encodeInto(value, target.fill(0xaa), offset, options), target]
  }
  return ['encodeInto', { value, room, offset, options }, call]
}

function* decodings(bytes: Uint8Array, options?: CodecOptions): Generator<Call> {
  yield ['decodeOrThrow', { bytes, options }, (codec) => codec.decodeOrThrow(bytes, options)]
  const call = (codec: Codec<unknown>) => {
    const result = codec.decode(bytes, options)
    if (result._tag === 'Left') throw result.left
    return result
  }
  yield ['decode', { bytes, options }, call]
}

function outcomeOf(call: () => unknown, withMessage: boolean) {
  try {
    return { code: 'ok', value: frozen(call()) }
  } catch (thrown) {
    const { name, code = name, path, bitOffset, message } = thrown as CodecError
    return { name, code: code as string, path, bitOffset, message: withMessage && message }
  }
}
