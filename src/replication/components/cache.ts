import type { CodecOptions } from '../../bits/options.js'
import { borrowWriter, returnWriter } from '../../bits/pool.js'
import { wordsFor } from './layout.js'
import { VARIABLE, type SnapshotFormat } from './snapshot.js'

const NO_WORDS = /* @__PURE__ */ new Int32Array(0)

/** The last snapshot of one object. Its methods throw a `Fault` for a value that does not fit, and then change nothing. */
export class SnapshotCache {
  words = NO_WORDS
  /** The words in use, or −1 before the first snapshot. */
  private count = -1

  constructor(readonly format: SnapshotFormat) {}

  get isEmpty(): boolean {
    return this.count < 0
  }

  /** Sets the bits of `changed` whose fields differ from the cached ones. If `keeps`, the value takes their place. */
  compare(value: unknown, options: CodecOptions, changed: Int32Array, keeps: boolean): void {
    const scratch = borrowWriter()
    try {
      const count = this.format.take(value, scratch, options)
      const view = scratch.view!
      const unrolled = keeps && !this.isEmpty && this.format.unrolled
      if (unrolled) return unrolled.refresh(view, this.words, changed)
      if (this.matches(view, count)) return
      this.markChanges(view, changed)
      if (keeps) this.keep(view, count)
    } finally {
      returnWriter(scratch)
    }
  }

  private matches(view: DataView, count: number): boolean {
    if (count !== this.count) return false
    const { words } = this
    for (let at = 0; at < count; at++) if (view.getInt32(at * 4, true) !== words[at]) return false
    return true
  }

  private markChanges(view: DataView, changed: Int32Array): void {
    const { words, isEmpty } = this
    const { sizes, maskBits } = this.format
    for (let index = 0, old = 0, fresh = 0; index < sizes.length; index++) {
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
  }

  private keep(view: DataView, count: number): void {
    // Memory follows a field that has shrunk, but not one that wavers.
    if (count > this.words.length || count * 4 < this.words.length - 64) this.words = new Int32Array(count)
    const { words } = this
    for (let at = 0; at < count; at++) words[at] = view.getInt32(at * 4, true)
    this.count = count
  }
}
