import type { TraceField } from '../model.js'

/** A field, numbered so that it and everything inside it are the ids from `id` to `lastId`. */
export interface Entry {
  readonly field: TraceField
  readonly id: number
  readonly lastId: number
  readonly children: readonly Entry[]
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

/** The ids of all the fields. */
export function idsOf(entry: Entry, ids = new Map<TraceField, number>()): Map<TraceField, number> {
  ids.set(entry.field, entry.id)
  for (const child of entry.children) idsOf(child, ids)
  return ids
}
