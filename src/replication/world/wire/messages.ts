import { toError, within } from '../../../bits/fault.js'
import { writeVarint } from '../../../bits/varint.js'
import type { BitReader } from '../../../runtime/bit-reader.js'
import { Job } from '../../../runtime/job.js'
import { encodeMessage, expectEnd, type ReadJob, type WriteJob } from '../../../runtime/message.js'
import { messagesOf, type MessageShape } from '../api/protocol.js'
import { WORLD_WRITING } from './blocks.js'
import { named } from './names.js'
import { violation } from './reading.js'

/** Stands where a message's code would, in front of an entity's record that is too large for a packet. */
export const LARGE_RECORD = 0

export interface MessageLayout {
  readonly name: string
  readonly index: number
  readonly isReliable: boolean
  readonly writing: WriteJob<unknown>
  readonly reading: ReadJob<undefined, unknown>
}

export interface EncodedMessage {
  readonly type: MessageLayout
  readonly bytes: Uint8Array
}

export interface DecodedMessage {
  readonly type: MessageLayout
  readonly value: unknown
}

/** The messages of one direction. Each is its code, which counts from 1, and then its value. */
export class Messages {
  readonly types: readonly MessageLayout[]

  constructor(
    shape: MessageShape,
    private readonly direction: 'toServer' | 'toClient',
  ) {
    this.types = messagesOf(shape).map(({ name, node, isReliable }, index) => ({
      name,
      index,
      isReliable,
      writing: new Job((backend) => {
        const write = backend.writerOf(node)
        return (writer, value) => {
          writeVarint(writer, index + 1, false)
          writer.origin = writer.position
          write(writer, value)
        }
      }),
      reading: new Job((backend) => backend.readerOf(node)),
    }))
  }

  named(name: string, caller: string): MessageLayout {
    return named(this.types, name, `${this.direction} message`, caller)
  }

  /** Throws `CodecError`. */
  encode(name: string, value: unknown, caller: string): EncodedMessage {
    const type = this.named(name, caller)
    try {
      return { type, bytes: encodeMessage(type.writing, value, WORLD_WRITING) }
    } catch (thrown) {
      throw toError(within(thrown, name))
    }
  }

  /** Reads the rest of a message, after its code. */
  decode(code: number, reader: BitReader): DecodedMessage {
    const type = this.types[code - 1] ?? violation(reader, `no message has the code ${code}`)
    reader.origin = reader.position
    try {
      return { type, value: expectEnd(type.reading.run(reader, undefined), reader) }
    } catch (thrown) {
      throw within(thrown, type.name)
    }
  }
}
