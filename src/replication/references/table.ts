import { demand, show } from '../../bits/fault.js'
import type { ReferenceResolver } from '../../bits/options.js'

/** A resolver that holds its objects by id. */
export interface ReferenceTable<T extends object> extends ReferenceResolver {
  /** Refuses an id that is in use. */
  readonly add: (id: number, target: T) => void
  /**
   * Removes an id. Its object still encodes as that id, and so arrives as `Unresolved`, until another object is given
   * the id.
   */
  readonly delete: (id: number) => boolean
  readonly idOf: (target: object) => number | undefined
  readonly resolve: (id: number) => T | undefined
}

/**
 * A ready-made resolver for the option `references`, for either end.
 *
 * @example
 * const references = referenceTable<Actor>()
 * references.add(7, orc)
 */
export function referenceTable<T extends object>(): ReferenceTable<T> {
  const targets = new Map<number, T>()
  const ids = new WeakMap<object, number>()
  return {
    add(id, target) {
      demand(Number.isSafeInteger(id), 'add', `an id is an integer, got ${show(id)}`)
      demand(typeof target === 'object' && target !== null, 'add', `expected an object, got ${show(target)}`)
      demand((targets.get(id) ?? target) === target, 'add', `the id ${id} is in use`)
      ids.set(target, id)
      targets.set(id, target)
    },
    delete: (id) => targets.delete(id),
    idOf(target) {
      const id = ids.get(target)
      // If the id now belongs to another object, a reference would arrive as that object.
      return id !== undefined && (targets.get(id) ?? target) === target ? id : undefined
    },
    resolve: (id) => targets.get(id),
  }
}
