import type { Trace, TraceField } from '../model.js'
import { endOf } from '../recorder.js'

/** A field, numbered so that it and everything inside it are the ids from `id` to `lastId`. */
export interface Entry {
  readonly field: TraceField
  readonly id: number
  readonly lastId: number
  readonly children: readonly Entry[]
}

/** A run of bits that belongs to one field, or with no `entry`, to none. */
export interface Segment {
  readonly start: number
  readonly end: number
  readonly entry: Entry | undefined
}

export function outlineOf(field: TraceField, id = 0): Entry {
  let lastId = id
  const children = field.children.map((child) => {
    const entry = outlineOf(child, lastId + 1)
    lastId = entry.lastId
    return entry
  })
  return { field, id, lastId, children }
}

/** Segments that cover the whole payload, in order. */
export function segmentsOf({ bytes }: Trace, root: Entry): Segment[] {
  const segments: Segment[] = []
  let position = 0
  const claim = (end: number, entry?: Entry): void => {
    if (end <= position) return
    segments.push({ start: position, end, entry })
    position = end
  }
  const visit = (entry: Entry): void => {
    for (const child of entry.children) {
      claim(child.field.bitOffset, entry)
      visit(child)
    }
    claim(endOf(entry.field), entry)
  }
  visit(root)
  claim(bytes.length * 8)
  return segments
}
