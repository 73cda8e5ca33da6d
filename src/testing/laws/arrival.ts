import { fail, within } from '../../bits/fault.js'
import { setField } from '../../bits/fields.js'
import { DEGREES_PER_RADIAN } from '../../codecs/unit-length.js'
import { eachItem } from '../../combinators/stateful.js'
import { casePicker, checkArray, checkObject, gridValue } from '../../schema/codes.js'
import { nodeIn } from '../../schema/contexts.js'
import { traitsOf } from '../../schema/conversions.js'
import type { StatefulNode } from '../../schema/frames.js'
import {
  hasKey,
  isDependent,
  type FloatNode,
  type GridNode,
  type HalfNode,
  type MapNode,
  type Node,
  type PackedNode,
  type StructNode,
} from '../../schema/node.js'
import { nodeAt } from '../../schema/versions.js'
import { FLOAT_FORMATS } from '../arbitrary/numbers.js'
import type { Probe } from '../probe/probe.js'
import { alike } from './alike.js'
import { printed } from './violation.js'

/** The relative error that arithmetic on doubles may add. */
const NOISE = 2 ** -48

interface Trip {
  readonly probe: Probe
  /** The user's functions may change even a value that they decoded, with no stated bound on the error. */
  readonly drifts: boolean
}

/** Throws a `Fault` at the first decoded part that differs from the sent one by more than its codec's stated error. */
export function checkArrival(node: Node, sent: unknown, got: unknown, trip: Trip): void {
  if (alike(sent, got)) return
  switch (node.kind) {
    // An integer has only one zero.
    case 'int':
    case 'varint':
    case 'table':
      return sent === got ? undefined : differ(sent, got)
    case 'bigint':
    case 'text':
    case 'bigVarint':
    case 'bytes':
    case 'delimited':
    case 'charArray':
    case 'typedArray':
    case 'magic':
    case 'padding':
    case 'align':
    case 'lengthSlot':
    case 'detachedLength':
      return differ(sent, got)
    case 'float':
    case 'half':
      return isRounded(node, sent as number, got as number) ? undefined : differ(sent, got)
    case 'grid':
      return isOnGrid(node, sent as number, got as number) ? undefined : differ(sent, got)
    case 'packed':
      return isWithinAngle(node, sent, got) ? undefined : differ(sent, got)
    case 'custom':
      if (trip.drifts && !node.maxError) return
      return alike(sent, got, near(node.maxError)) ? undefined : differ(sent, got)
    case 'struct':
      return checkFields(node, sent, got, trip)
    case 'list': {
      const [items, arrived] = [checkArray(sent), checkArray(got)]
      if (items.length !== arrived.length) differ(sent, got)
      return items.forEach((item, index) => checkPart(index, node.item, item, arrived[index], trip))
    }
    case 'union': {
      const pick = casePicker(node)
      if (pick(sent) !== pick(got)) differ(sent, got)
      return checkArrival(node.cases[pick(sent)]!.node, sent, got, trip)
    }
    case 'map':
      return checkConverted(node, sent, got, trip)
    case 'kept':
      return
    case 'contextual':
      return checkArrival(nodeIn(node, trip.probe.ambient), sent, got, trip)
    case 'frame':
      if (node.frame === 'stateful') return checkStateful(node, checkArray(sent), checkArray(got), trip)
      return checkArrival(node.child, sent, got, { ...trip, probe: trip.probe.inside(node) })
    case 'select':
      return checkArrival(nodeAt(node, trip.probe.version), sent, got, trip)
    case 'lazy':
      return checkArrival(node.target(), sent, got, trip)
  }
}

function near(maxError: number): (sent: number, got: number) => boolean {
  return (sent, got) => Math.abs(sent - got) < maxError + (Math.abs(sent) + maxError) * NOISE
}

function differ(sent: unknown, got: unknown): never {
  fail('invalid_value', `sent ${printed(sent)}, received ${printed(got)}`)
}

function checkPart(key: string | number, node: Node, sent: unknown, got: unknown, trip: Trip): void {
  try {
    checkArrival(node, sent, got, trip)
  } catch (thrown) {
    throw within(thrown, key)
  }
}

function checkFields({ fields }: StructNode, sent: unknown, got: unknown, trip: Trip): void {
  const previous: Record<string, unknown> = {}
  for (const each of fields) {
    const field = isDependent(each) ? each.choose(previous) : each
    const { key, node, presence } = field
    if (presence === 'filler') continue
    const arrived = checkObject(got)[key]
    checkPart(key, node, checkObject(sent)[key], arrived, trip)
    if (hasKey(field, arrived)) setField(previous, key, arrived)
  }
}

function checkStateful(
  node: StatefulNode,
  sent: readonly unknown[],
  got: readonly unknown[],
  trip: Trip,
): void {
  if (sent.length !== got.length) differ(sent, got)
  trip.probe.writing((writer) =>
    eachItem(node, sent, writer, (item, index) => checkPart(index, item, sent[index], got[index], trip)),
  )
}

function checkConverted(node: MapNode, sent: unknown, got: unknown, trip: Trip): void {
  const { isOpaque: isUsers, isLoose } = traitsOf(node)
  if (isLoose) return
  if (isUsers && (trip.drifts || alike(sent, got, near(0)))) return
  const [before, after] = [sent, got].map((value) =>
    trip.probe.writing((writer) => node.encode(value, writer)),
  )
  // If the child changed nothing, the conversion itself lost something.
  if (isUsers && alike(before, after)) differ(sent, got)
  try {
    checkArrival(node.child, before, after, trip)
  } catch (thrown) {
    // The child's values and paths mean little to someone who sees only the converted ones.
    if (isUsers) differ(sent, got)
    throw thrown
  }
}

function isRounded({ bits }: FloatNode | HalfNode, sent: number, got: number): boolean {
  if (bits === 64) return false
  const { precision, maxExponent } = FLOAT_FORMATS[bits]
  if (Math.abs(sent) >= (2 - 2 ** -precision) * 2 ** maxExponent) return got === sent * Infinity
  return Math.abs(sent - got) <= Math.max(Math.abs(sent), 2 ** (1 - maxExponent)) * 2 ** -precision
}

function isOnGrid(node: GridNode, sent: number, got: number): boolean {
  const { min, max, steps, outside } = node
  const [first, last] = [gridValue(node, 0), gridValue(node, steps)]
  const maxError = Math.max((last - first) / steps / 2, first - min, max - last)
  const allowed = maxError + Math.max(-min, max) * NOISE
  if (outside !== 'wrap') return Math.abs(Math.min(Math.max(sent, min), max) - got) <= allowed
  const apart = Math.abs((sent % max) - got) % max
  return Math.min(apart, max - apart) <= allowed + max * 64 * NOISE
}

function isWithinAngle({ packing, maxError }: PackedNode, sent: unknown, got: unknown): boolean {
  if (packing.shape === 'direction') return degreesBetween(sent, got, 'xyz') <= maxError
  const apart = degreesBetween(sent, got, 'xyzw')
  return 2 * Math.min(apart, 180 - apart) <= maxError
}

/** The angle between two unit vectors, from their chord, since the arc cosine is too coarse for small angles. */
function degreesBetween(a: unknown, b: unknown, axes: string): number {
  const [first, second] = [a, b].map((value) => {
    const parts = Array.from(axes, (axis) => checkObject(value)[axis] as number)
    return parts.map((part) => part / Math.hypot(...parts))
  }) as [number[], number[]]
  const chord = (sign: number): number => Math.hypot(...first.map((part, at) => part + sign * second[at]!))
  return 2 * Math.atan2(chord(-1), chord(1)) * DEGREES_PER_RADIAN
}
