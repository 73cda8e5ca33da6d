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
    }
  | { readonly issue: CodecIssue }

const readingCode: ReadJob<undefined, number> = /* @__PURE__ */ new Job(
  () => (reader) => readVarint(reader, false),
)

/** The messages of one direction. Each is its code, which counts from 1, and then its value. */
export class Messages {
  readonly types: readonly MessageLayout[]

  constructor(
    shape: MessageShape,
    private readonly direction: 'toServer' | 'toClient',
  ) {
    this.types = messagesOf(shape).map((type, index) => ({
      ...type,
      index,
      writing: new Job((backend) => {
        const write = backend.writerOf(type.node)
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
          reader.origin = reader.position
          return read(reader)
        }
      }),
      check: new DecodeCheck(type.node),
    }))
  }

  named(name: string, caller: string): MessageLayout {
    return named(this.types, name, `${this.direction} message`, caller)
  }

  /** Throws `CodecError`. */
  encode(name: string, value: unknown, caller: string): EncodedMessage {
    const type = this.named(name, caller)
    try {
      const bytes = encodeMessage(type.writing, value, VALUE_WRITING)
      if (type.check.isNeeded) type.check.run(() => valueOf(type, bytes))
      return { type, bytes }
    } catch (thrown) {
      throw toError(within(asWorldFault(thrown), name))
    }
  }

  /** Throws a `Fault` only for bytes that no correct peer sends. */
  decode(bytes: Uint8Array, tick: number): ReceivedMessage {
    const code =
      bytes[0]! < 128 ? bytes[0]! : decodeMessage(readingCode, undefined, bytes, VALUE_READING, (n) => n)
    const type = this.types[code - 1] ?? fail('protocol_violation', `no message has the code ${code}`)
    try {
      return { type, tick, value: valueOf(type, bytes) }
    } catch (thrown) {
      const fault = within(asWorldFault(thrown), type.name)
      if (type.check.isNeeded) return { issue: toIssue(fault) }
      throw fault
    }
  }
}

function valueOf(type: MessageLayout, bytes: Uint8Array): unknown {
  return decodeMessage(type.reading, undefined, bytes, VALUE_READING, expectEnd)
}
