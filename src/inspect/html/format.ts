import type { Path } from '../../bits/issue.js'
import type { GridNode, PackedNode } from '../../schema/node.js'

// What a page holds, as `formatTraceHtml` writes it and the viewer reads it. There is no record for each field,
// which would take many times the payload. Fields that look alike share a `Shape`, their offsets follow from the
// sizes before them, and their values are read from the payload as they are shown.
//
// What a shape cannot say is in the *stream*, as LEB128 numbers. For each field, from the root down, it has:
//
//   1. a target's bit offset, or the index of a content's bytes
//   2. a stored value: a byte count and that much UTF-8
//   3. what it has for each child. If the shape does not list the children, each one's part begins with
//      `FIRST_SHAPE` plus the index of its shape, and `END` follows the last. `REPEAT` and a count may come before
//      a shape that has nothing in the stream.

export const END = 0
export const REPEAT = 1
export const FIRST_SHAPE = 2

/** The label of the name that a custom codec read just before the fields that it names. */
export const NAME = '(name)'

/** All that a page holds. */
export interface PageData {
  readonly outline: Outline
  readonly stream: Uint8Array
  /** The payload, and after it the content of each transform. */
  readonly bytes: Uint8Array
}

/** The part of a page that is JSON. */
export interface Outline {
  /** A shape comes after those of its children. */
  readonly shapes: readonly Shape[]
  readonly readings: readonly Reading[]
  readonly root: number
  /** The byte counts of the payload and of each content. */
  readonly sizes: readonly number[]
  /** The bit at which reading stopped, by the index of the payload or content. */
  readonly stops: Readonly<Record<number, number>>
}

/** What fields that look alike have in common. Sizes are in bits, and a number that is left out is 0. */
export interface Shape {
  /** Left out for an item, whose label and key are its index. */
  readonly label?: string | undefined
  /** What it adds to its parent's path. A part of the layout adds nothing. */
  readonly keys?: Path | undefined
  readonly type: string
  /** The outermost type, where that says less than `type`, such as `withLengths`. */
  readonly wrapper?: string | undefined
  readonly case?: string | undefined
  /** Where it lies, unless that is after the child before it. */
  readonly place?: 'target' | 'content' | undefined
  /** Reading stopped at this field, or at one inside it. */
  readonly stopped?: 'here' | 'inside' | undefined
  /** From the end of the child before it, or the start of its parent. */
  readonly gap?: number | undefined
  /** From the end of its last child, or its own start, to its end. */
  readonly tail?: number | undefined
  /** Inside `msbFirst`: how far into one of the group's bytes it starts. */
  readonly phase?: number | undefined
  /** The index of the way to read its value, from all its bits but the `lead` and the `trail`. */
  readonly reading?: number | undefined
  readonly lead?: number | undefined
  readonly trail?: number | undefined
  /** The indexes of their shapes. */
  readonly children?: readonly number[] | 'in stream' | undefined
  /** There is a target somewhere inside it. */
  readonly hasTargets?: true | undefined
}

export type TextEncoding = 'latin1' | 'utf-8' | 'utf-16le' | 'utf-16be'

/** A way to get a value from bits. */
export type Reading = (
  | { readonly kind: 'int'; readonly signed: boolean; readonly min: string; readonly bigEndian: boolean }
  | { readonly kind: 'varint'; readonly signed: boolean }
  | { readonly kind: 'float'; readonly bigEndian: boolean }
  | ({ readonly kind: 'grid' } & Pick<GridNode, 'min' | 'max' | 'steps' | 'multiples'>)
  | ({ readonly kind: 'packed'; readonly packing: string } & Pick<PackedNode, 'bits' | 'widths'>)
  | { readonly kind: 'text'; readonly encoding: TextEncoding }
  | { readonly kind: 'bytes' }
  /** Only a user's function can tell the value, so its text is in the stream. */
  | { readonly kind: 'stored' }
) & {
  /** What to show in place of some of the numbers. */
  readonly names?: Record<string, string>
}
