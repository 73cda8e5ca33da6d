import { checkRoundTrip, checkSameBytes } from './checks.js'
import type { Contender } from './contender.js'
import { handWritten, type Library, type Operation } from './libraries/index.js'
import { createMessages, type Layout, type Workload } from './workloads.js'

export interface Subject {
  readonly library: Library
  readonly workload: Workload
  readonly layout: Layout
  readonly operation: Operation
  /** Entities or events in a message, when not the usual 1,000. */
  readonly count?: number
}

export interface Trial {
  call(input: unknown): unknown
  readonly inputs: readonly unknown[]
  readonly meanBytes: number
}

/** Sets a library up and checks its results, leaving a call that is ready to be measured. */
export async function prepareTrial({ library, workload, layout, operation, count }: Subject): Promise<Trial> {
  const contender = (await library.load())(workload, layout)
  const { prepare = (message) => message } = contender
  const messages = createMessages(workload, count)
  const values = messages.map((message) => prepare(message))
  const reference = library.sharesWireFormat ? (await handWritten.load())(workload, layout) : undefined
  return checkedTrial({ contender, reference, messages, values, layout, operation })
}

interface Entry extends Pick<Subject, 'layout' | 'operation'> {
  readonly contender: Contender
  /** Hand-written code whose bytes the contender must match. */
  readonly reference: Contender | undefined
  readonly messages: readonly unknown[]
  /** The messages in the shape that the contender prefers, if that is another. */
  readonly values?: readonly unknown[]
}

/** The same for a contender that is already set up, and any messages. */
export function checkedTrial({
  contender,
  reference,
  messages,
  values = messages,
  layout,
  operation,
}: Entry): Trial {
  const { restore = (decoded) => decoded, encode, decode } = contender
  const encoded = values.map((value) => encode(value))
  encoded.forEach((bytes, index) => checkRoundTrip(restore(decode(bytes)), messages[index], layout))

  if (reference) {
    encoded.forEach((bytes, index) =>
      checkSameBytes(bytes, reference.encode(messages[index]), 'Against hand-written code'),
    )
  }

  const meanBytes = encoded.reduce((sum, bytes) => sum + bytes.length, 0) / encoded.length
  if (operation === 'encode') return { call: encode, inputs: values, meanBytes }
  if (operation === 'decode') return { call: decode, inputs: encoded, meanBytes }

  const target = new Uint8Array(Math.ceil(meanBytes * 2) + 4096)
  const encodeInto = contender.encoderInto!(target)
  values.forEach((value, index) => {
    checkSameBytes(target.subarray(0, encodeInto(value)), encoded[index]!, 'In place')
  })
  return { call: encodeInto, inputs: values, meanBytes }
}
