import type { Ambient } from '../../bits/ambient.js'
import { wordsFor } from './layout.js'
import { VARIABLE, type SnapshotFormat } from './snapshot.js'

const NO_WORDS = /* @__PURE__ */ new Int32Array(0)

/** The last snapshot of one object. Its methods throw a `Fault` for a value that does not fit, and then change nothing. */
export class SnapshotCache {
  words = NO_WORDS
  isEmpty = true

  constructor(readonly format: SnapshotFormat) {}

  /** Sets the bits of `changed` whose fields differ from the cached ones, and caches the value in their place. */
  refresh(value: unknown, ambient: Ambient, changed: Int32Array): void {
    const view = this.format.take(value, ambient)
    const { unrolled } = this.format
    if (unrolled && !this.isEmpty && unrolled.refresh(view, this.words, changed)) return
    this.keep(view, this.markChanges(view, changed))
  }

  /** Like `refresh`, but leaves the cache alone. */
  compare(value: unknown, ambient: Ambient, changed: Int32Array): void {
    this.markChanges(this.format.take(value, ambient), changed)
  }

  /** Gives the count of words in the new snapshot. */
  private markChanges(view: DataView, changed: Int32Array): number {
    const { words, isEmpty } = this
    const { sizes, maskBits } = this.format
    let fresh = 0
    for (let index = 0, old = 0; index < sizes.length; index++) {
      const size = sizes[index]!
      const count = size === VARIABLE ? 1 + wordsFor(view.getUint32(fresh * 4, true)) : wordsFor(size)
      let differs = isEmpty
      // Sizes that differ do so in the first word, so this stays within the old field.
      for (let at = 0; at < count && !differs; at++)
        differs = view.getInt32((fresh + at) * 4, true) !== words[old + at]
      if (differs) changed[maskBits[index]! >>> 5]! |= 1 << maskBits[index]!
      if (!isEmpty) old += size === VARIABLE ? 1 + wordsFor(words[old]! >>> 0) : count
      fresh += count
    }
    return fresh
  }

  private keep(view: DataView, count: number): void {
    // The buffer shrinks only when it is far too large, so that a field whose size varies does not cause allocations.
    if (count > this.words.length || count * 4 < this.words.length - 64) this.words = new Int32Array(count)
    const { words } = this
    for (let at = 0; at < count; at++) words[at] = view.getInt32(at * 4, true)
    this.isEmpty = false
  }
}
