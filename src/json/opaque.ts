import { bitsOf, received, writeAside } from '../runtime/aside.js'
import { holds } from '../runtime/same.js'
import type { Node } from '../schema/node.js'
import { orUndefined, type Form, type Json, type Walk } from './form.js'
import { isMarked, markedContent } from './keys.js'
import { plainFromJson, plainToJson } from './plain.js'
import { checkShape, findMisspelling } from './shape.js'
import { part } from './structs.js'

/**
 * For a node whose values only a user's functions know. A value is shown as the plain data that it is, if a copy of
 * that data writes the same bits. Otherwise it takes the form `lastResort`, under `marker`.
 */
export function opaqueForm(node: Node, marker: string, lastResort: Form): Form {
  const wrapped = marked(marker, lastResort)
  return {
    toJson(value, walk) {
      const json = asPlainData(node, value, walk)
      return json === undefined ? wrapped.toJson(value, walk) : json
    },
    fromJson: (json, walk) =>
      isMarked(json, marker) ? wrapped.fromJson(json, walk) : fromPlainData(node, json, json, walk),
  }
}

/** Wraps a form's JSON in an object with `marker` as its only key. */
export function marked(marker: string, form: Form): Form {
  return {
    toJson: (value, walk) => ({ [marker]: form.toJson(value, walk) }),
    fromJson: (json, walk) => part(marker, form.fromJson, markedContent(json as never, marker, walk), walk),
  }
}

/** A test of whether another value writes the bits that this one does. `undefined` if it cannot be written by itself. */
export function bitsCheck(node: Node, value: unknown, walk: Walk): ((other: unknown) => boolean) | undefined {
  const bits = orUndefined(walk, () => bitsOf(node, value, walk.cursor))
  return bits && ((other) => writeAside(node, other, walk.cursor, (aside) => holds(aside, bits)))
}

function asPlainData(node: Node, value: unknown, walk: Walk): Json | undefined {
  const short = plainToJson(value, true, walk)
  if (short === undefined) return undefined
  // A primitive that JSON holds as it is needs no comparing.
  const hasSameBits = short === value ? (copy: unknown) => copy === value : bitsCheck(node, value, walk)
  if (!hasSameBits) return plainToJson(value, false, walk)
  const works = (json: Json | undefined): boolean =>
    json !== undefined &&
    orUndefined(walk, () => hasSameBits(fromPlainData(node, json, value, walk))) === true
  if (works(short)) return short
  const exact = plainToJson(value, false, walk)
  if (works(exact)) return exact
  // The value may have keys that are not stored, which `fromJson` would refuse.
  const arrived = orUndefined(walk, () => plainToJson(received(node, value, walk.cursor), false, walk))
  return works(arrived) ? arrived : undefined
}

/** `owner` is the object that a union's keys were noted for. */
function fromPlainData(node: Node, json: unknown, owner: unknown, walk: Walk): unknown {
  const value = plainFromJson(json, walk)
  const arrived = orUndefined(walk, () => ({ value: received(node, value, walk.cursor) }))
  // A float that was printed in its shortest form is restored exactly, as in an `f32` field.
  if (arrived) return checkShape(value, arrived.value, owner, walk) === 'shortened' ? arrived.value : value
  // Some codecs work only inside their parent, so leave the verdict to the encoder of the whole value.
  if (!walk.explains) return value
  const write = (given: unknown): unknown => bitsOf(node, given, walk.cursor)
  findMisspelling(value, (spy) => orUndefined(walk, () => write(spy)) !== undefined)
  write(value)
  return value
}
