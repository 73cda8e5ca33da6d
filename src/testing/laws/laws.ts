import { toIssue } from '../../bits/fault.js'
import type { CodecOptions } from '../../bits/options.js'
import { BitWriter } from '../../runtime/bit-writer.js'
import { activeBackend, setBackend } from '../../runtime/choice.js'
import type { Codec } from '../../runtime/codec.js'
import { makeCodec } from '../../runtime/make.js'
import { sizeBounds } from '../../runtime/queries.js'
import { callOf, versionedOptions } from '../../schema/frames.js'
import { Probe } from '../probe/probe.js'
import { alike } from './alike.js'
import { checkArrival } from './arrival.js'
import { damagedBytes, damagedValue, type Damage } from './damage.js'
import { checkJson } from './json.js'
import { printed, Violation } from './violation.js'

export interface Subject<T> {
  readonly codec: Codec<T>
  readonly options: CodecOptions
  readonly stable: boolean
  readonly same: ((sent: T, received: T) => boolean) | undefined
}

/** Throws a `Violation` for the first law that fails on this value. */
export function checkValue<T>(given: Subject<T>, value: T, damages: readonly Damage[]): void {
  // A writer defaults to the newest version, but a reader must be given one.
  const subject = { ...given, options: versionedOptions(given.codec.node, given.options) }
  const { bytes, received } = checkRoundTrip(subject, value)
  if (subject.stable) checkStability(subject, bytes, received)
  checkSize(subject, value)
  checkJson(subject.codec, subject.options, value, bytes)
  // A decoded value may hold more, such as what `keep` adds.
  if (subject.stable && !alike(value, received)) checkJson(subject.codec, subject.options, received, bytes)
  const inputs = damages.flatMap((damage) => damagedBytes(bytes, damage))
  for (const input of inputs) checkDamagedInput(subject, input)
  if (activeBackend() === 'interpreter') return
  const values = [value, ...damages.map((damage) => damagedValue(value, damage) as T)]
  checkAgreement(subject.codec, subject.options, values, [bytes, ...inputs])
  // Calls without options have compiled code of their own.
  if (Object.keys(given.options).length === 0)
    checkAgreement(subject.codec, undefined, values, [bytes, ...inputs])
}

function checkRoundTrip<T>(
  { codec, options, stable, same }: Subject<T>,
  value: T,
): { bytes: Uint8Array; received: T } {
  const encoded = codec.tryEncode(value, options)
  if (encoded._tag === 'Left') throw new Violation('round trip', `encoding fails: ${encoded.left.message}`)
  const bytes = encoded.right
  const broken = (problem: string): Violation =>
    new Violation('round trip', problem, { bytes: printed(bytes) })
  const decoded = codec.decode(bytes, options)
  if (decoded._tag === 'Left') throw broken(`decoding fails: ${decoded.left.message}`)
  const received = decoded.right
  if (same && !same(value, received)) throw broken(`received ${printed(received)}`)
  try {
    const call = callOf(codec.node, options)
    if (!same) checkArrival(call.root, value, received, { probe: Probe.of(call.options), drifts: !stable })
  } catch (thrown) {
    throw broken(toIssue(thrown).message)
  }
  return { bytes, received }
}

function checkStability<T>({ codec, options }: Subject<T>, bytes: Uint8Array, received: T): void {
  const again = codec.tryEncode(received, options)
  if (again._tag === 'Right' && alike(again.right, bytes)) return
  const outcome = again._tag === 'Left' ? `fails to encode: ${again.left.message}` : 'encodes to other bytes'
  throw new Violation('stable re-encoding', `the decoded value ${outcome}`, {
    bytes: printed(bytes),
    decoded: printed(received),
    ...(again._tag === 'Right' && { 'its bytes': printed(again.right) }),
  })
}

function checkSize<T>({ codec, options }: Subject<T>, value: T): void {
  const call = callOf(codec.node, options)
  const writer = new BitWriter(call.options)
  writer.write(makeCodec<T>(call.root), value)
  const bits = writer.bitOffset
  const { minBits, maxBits } = sizeBounds(codec)
  if (bits < minBits || bits > maxBits) {
    throw new Violation('size bounds', `the value takes ${bits} bits, outside ${minBits} to ${maxBits}`)
  }
  // Padding hides a small difference in a message of its own, but whatever followed would be misread.
  const read = codec.decodePrefix(writer.toBytes(), options)
  if (read._tag === 'Right' && read.right.bitsRead !== bits) {
    throw new Violation('size bounds', `${bits} bits are written, but ${read.right.bitsRead} are read`)
  }
}

function checkDamagedInput<T>({ codec, options }: Subject<T>, input: Uint8Array): void {
  const broken = (problem: string): Violation =>
    new Violation('damaged input', problem, { 'damaged bytes': printed(input) })
  let decoded
  try {
    decoded = codec.decode(input, options)
  } catch (thrown) {
    throw broken(`decoding throws ${String(thrown)}`)
  }
  if (decoded._tag === 'Left') return
  const again = codec.tryEncode(decoded.right, options)
  if (again._tag === 'Right') return
  throw broken(`decoding gives ${printed(decoded.right)}, which is not valid: ${again.left.message}`)
}

function checkAgreement<T>(
  codec: Codec<T>,
  options: CodecOptions | undefined,
  values: readonly T[],
  inputs: readonly Uint8Array[],
): void {
  for (const value of values) agree('encoding', value, () => codec.tryEncode(value, options))
  for (const input of inputs) {
    agree(
      'decoding',
      input,
      () => codec.decode(input, options),
      // A constructor may give each instance something of its own, such as an id, which is not encoded.
      (result) =>
        result._tag === 'Right' &&
        !alike(result, codec.decode(input, options)) &&
        codec.tryEncode(result.right, options),
    )
  }
}

/** Checks that both back ends give the same result. It runs only while the compiler is active, and restores that. */
function agree<R>(action: string, input: unknown, run: () => R, essence?: (result: R) => unknown): void {
  const compiled = run()
  setBackend('interpreter')
  let interpreted: R
  try {
    interpreted = run()
  } finally {
    setBackend('compiler')
  }
  if (alike(compiled, interpreted)) return
  const kept = essence?.(compiled)
  if (kept && alike(kept, essence!(interpreted))) return
  throw new Violation('back ends agree', `${action} ${printed(input)} has two outcomes`, {
    compiler: printed(compiled),
    interpreter: printed(interpreted),
  })
}
