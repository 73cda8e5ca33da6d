import type { ReferenceResolver } from '../../bits/options.js'

/** A resolver that answers as `inner` does, and tells `onMissing` each id that it does not know. */
export function watching(
  inner: ReferenceResolver | undefined,
  onMissing: (id: number) => void,
): ReferenceResolver {
  return {
    ...(inner?.idOf && { idOf: (target) => inner.idOf!(target) }),
    resolve(id) {
      const target = inner?.resolve?.(id) ?? undefined
      if (target === undefined) onMissing(id)
      return target
    },
  }
}
