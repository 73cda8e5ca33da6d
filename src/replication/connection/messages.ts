import { fail, toError, toIssue, within } from '../../bits/fault.js'
import type { CodecIssue } from '../../bits/issue.js'
import { readVarint, writeVarint } from '../../bits/varint.js'
import { Job } from '../../runtime/job.js'
import {
  decodeMessage,
  encodeMessage,
  expectEnd,
  type ReadJob,
  type WriteJob,
} from '../../runtime/message.js'
import { DecodeCheck } from './decode-check.js'
import { messagesOf, type MessageShape, type MessageType } from './message-types.js'
import { named } from './names.js'
import { asWorldFault, VALUE_READING, VALUE_WRITING } from './values.js'

export interface MessageLayout extends MessageType {
  readonly index: number
  readonly writing: WriteJob<unknown>
  readonly reading: ReadJob<undefined, unknown>
  readonly check: DecodeCheck
}

export interface EncodedMessage {
  readonly type: MessageLayout
  readonly bytes: Uint8Array
}

/** A message that arrived: its value, or why its codec refused it. */
export type ReceivedMessage =
  | {
      readonly type: MessageLayout
      readonly tick: number
      readonly value: unknown
      readonly issue?: undefined
      readonly call?: number | undefined
    }
  | { readonly issue: CodecIssue; readonly name?: string; readonly call?: number | undefined }

/**
 * A request or an answer starts with `call`, which is the request's number × `OUTCOMES` + an outcome. A value follows
 * only for outcome 0.
 */
export const OUTCOMES = 8

/** What a request or an answer is encoded from. */
interface Call {
  readonly call: number
  readonly value: unknown
}

const readingCall: ReadJob<undefined, number> = /* @__PURE__ */ new Job(() => (reader) => {
  readVarint(reader, false)
  return readVarint(reader, false)
})

const readingCode: ReadJob<undefined, number> = /* @__PURE__ */ new Job(
  () => (reader) => readVarint(reader, false),
)

/** The messages of one direction. Each is its code, which counts from 1, and then its value. */
export class Messages {
  readonly types: readonly MessageLayout[]
  private readonly plain: readonly MessageLayout[]
  private readonly calls: readonly MessageLayout[]

  constructor(
    shape: MessageShape,
    private readonly direction: 'toServer' | 'toClient',
  ) {
    this.types = messagesOf(shape).map((type, index) => ({
      ...type,
      index,
      writing: new Job((backend) => {
        const write = backend.writerOf(type.node)
        if (type.isCall) {
          return (writer, given) => {
            const { call, value } = given as Call
            writeVarint(writer, index + 1, false)
            writeVarint(writer, call, false)
            writer.origin = writer.position
            if (call % OUTCOMES === 0) write(writer, value)
          }
        }
        return (writer, value) => {
          writeVarint(writer, index + 1, false)
          writer.origin = writer.position
          write(writer, value)
        }
      }),
      reading: new Job((backend) => {
        const read = backend.readerOf(type.node)
        return (reader) => {
          readVarint(reader, false)
          if (type.isCall && readVarint(reader, false) % OUTCOMES !== 0) return undefined
          reader.origin = reader.position
          return read(reader)
        }
      }),
      check: new DecodeCheck(type.node),
    }))
    this.plain = this.types.filter(({ isCall }) => !isCall)
    this.calls = this.types.filter(({ isCall }) => isCall)
  }

  named(name: string, caller: string): MessageLayout {
    return named(this.plain, name, `${this.direction} message`, caller)
  }

  requestNamed(name: string, caller: string): MessageLayout {
    return named(this.calls, name, 'request', caller)
  }

  /** Throws `CodecError`. */
  encode(name: string, value: unknown, caller: string): EncodedMessage {
    return this.encodeAs(this.named(name, caller), value)
  }

  /** Throws `CodecError`. A request or an answer takes a `Call`. */
  encodeAs(type: MessageLayout, value: unknown): EncodedMessage {
    try {
      const bytes = encodeMessage(type.writing, value, VALUE_WRITING)
      const hasValue = !type.isCall || (value as Call).call % OUTCOMES === 0
      if (type.check.isNeeded && hasValue) type.check.run(() => valueOf(type, bytes))
      return { type, bytes }
    } catch (thrown) {
      throw toError(within(asWorldFault(thrown), type.name))
    }
  }

  /** Throws a `Fault` only for bytes that no correct peer sends. */
  decode(bytes: Uint8Array, tick: number): ReceivedMessage {
    const code =
      bytes[0]! < 128 ? bytes[0]! : decodeMessage(readingCode, undefined, bytes, VALUE_READING, (n) => n)
    const type = this.types[code - 1] ?? fail('protocol_violation', `no message has the code ${code}`)
    const call = type.isCall
      ? decodeMessage(readingCall, undefined, bytes, VALUE_READING, (n) => n)
      : undefined
    try {
      return { type, tick, value: valueOf(type, bytes), call }
    } catch (thrown) {
      const fault = within(asWorldFault(thrown), type.name)
      if (type.check.isNeeded) return { issue: toIssue(fault), name: type.name, call }
      throw fault
    }
  }
}

function valueOf(type: MessageLayout, bytes: Uint8Array): unknown {
  return decodeMessage(type.reading, undefined, bytes, VALUE_READING, expectEnd)
}
