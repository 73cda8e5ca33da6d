import { Fault } from '../bits/fault.js'
import type { JsonParts } from '../codecs/custom.js'
import { bitsOf, withReader } from '../runtime/aside.js'
import type { AnyCodec } from '../runtime/codec.js'
import { nodeOf } from '../runtime/make.js'
import { expectEnd } from '../runtime/message.js'
import { backendOf } from '../runtime/warming.js'
import type { CustomNode } from '../schema/node.js'
import { BYTES } from './bytes.js'
import { orUndefined, type Form, type FormlessFault, type FormOf, type Json, type Walk } from './form.js'
import { opaqueForm } from './opaque.js'
import { part } from './structs.js'

export function customForm(node: CustomNode, formOf: FormOf): Form {
  const { json: own } = node
  if (!own) return opaqueForm(node, '$encoded', encodedForm(node))
  if ('kind' in own) return formOf(own)
  const partsOf = (walk: Walk): JsonParts => {
    const step = (direction: keyof Form) => (codec: AnyCodec, input: unknown, key?: string | number) => {
      const convert = formOf(nodeOf(codec, direction))[direction]
      return (key === undefined ? convert(input, walk) : part(key, convert, input, walk)) as never
    }
    return { toJson: step('toJson'), fromJson: step('fromJson') }
  }
  return {
    toJson: (value, walk) => own.to(value, partsOf(walk)) as Json,
    fromJson: (json, walk) => own.from(json, partsOf(walk)),
  }
}

/** Shows a value as the bytes that the codec writes, which works for a value of any class. */
function encodedForm(node: CustomNode): Form {
  const read = (bytes: Uint8Array, { cursor }: Walk): unknown =>
    withReader(bytes, cursor, (reader) => expectEnd(backendOf(reader).readerOf(node)(reader), reader))
  return {
    toJson(value, walk) {
      const bytes = orUndefined(walk, () => {
        const { bytes } = bitsOf(node, value, walk.cursor)
        read(bytes, walk)
        return bytes
      })
      if (bytes) return BYTES.toJson(bytes, walk)
      const reason = `${node.name} has no JSON form: its value is not plain data, and it cannot be read by itself`
      throw Object.assign(new Fault('invalid_value', reason), { isFormless: true } satisfies FormlessFault)
    },
    fromJson(json, walk) {
      const bytes = BYTES.fromJson(json, walk) as Uint8Array
      const rebuild = (): unknown => read(bytes, walk)
      return walk.onRebuild ? walk.onRebuild(node, bytes, rebuild, walk.cursor) : rebuild()
    },
  }
}
