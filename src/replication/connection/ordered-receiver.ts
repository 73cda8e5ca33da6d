import { fail, Fault, toFault } from '../../bits/fault.js'
import { WordWriter } from '../../bits/word-writer.js'
import type { Item, Fragment } from './items.js'
import { FRAGMENT_WINDOW } from './limits.js'

/** The receiving half of an ordered channel, which puts the fragments back together. */
export class OrderedReceiver {
  private nextIndex = 0
  /** Fragments that arrived ahead of a missing one. */
  private readonly early = new Map<number, Fragment>()
  /** The part of the next message that has arrived, kept in one buffer however small its fragments were. */
  private partial: WordWriter | undefined = undefined
  /**
   * Set once the stored fragments have failed to decode. Without it, every resend of the last one would decode them all
   * again.
   */
  private refusal: Fault | undefined = undefined

  constructor(private readonly maxMessageBytes: number) {}

  /**
   * Calls `read` for each message that these fragments complete, and returns the function that commits them. Nothing
   * changes until that runs. Throws a `Fault`.
   */
  assemble(fragments: readonly Fragment[], read: (message: Item) => void): () => void {
    const { refusal, early, partial } = this
    if (refusal) throw new Fault(refusal.code, refusal.reason, refusal.bitOffset, [...refusal.path])
    const fresh = this.freshOf(fragments)
    let parts: Uint8Array[] = []
    let size = (partial?.position ?? 0) / 8
    let index = this.nextIndex
    let continues = partial !== undefined
    let usesStored = continues
    try {
      for (let fragment; (fragment = early.get(index) ?? fresh.get(index)); index++) {
        usesStored ||= early.has(index)
        parts.push(fragment.bytes)
        size += fragment.bytes.length
        if (size > this.maxMessageBytes)
          fail('limit_exceeded', `a message is larger than ${this.maxMessageBytes} bytes`)
        if (!fragment.isLast) continue
        read({ bytes: join(continues ? [partial!.written(), ...parts] : parts, size), tick: fragment.tick })
        continues = false
        parts = []
        size = 0
      }
    } catch (thrown) {
      if (usesStored) this.refusal = toFault(thrown)
      throw thrown
    }
    return () => {
      for (; this.nextIndex < index; this.nextIndex++) early.delete(this.nextIndex)
      for (const fragment of fresh.values()) if (fragment.index >= index) early.set(fragment.index, fragment)
      if (!continues) this.partial = undefined
      for (const part of parts) (this.partial ??= new WordWriter()).putBytes(part, 0, part.length * 8)
    }
  }

  private freshOf(fragments: readonly Fragment[]): Map<number, Fragment> {
    const fresh = new Map<number, Fragment>()
    for (const fragment of fragments) {
      if (fragment.index >= this.nextIndex + FRAGMENT_WINDOW) {
        fail(
          'protocol_violation',
          `fragment ${fragment.index} is too far ahead of fragment ${this.nextIndex}`,
        )
      }
      if (fragment.index >= this.nextIndex) fresh.set(fragment.index, fragment)
    }
    return fresh
  }
}

function join(parts: readonly Uint8Array[], size: number): Uint8Array {
  if (parts.length === 1) return parts[0]!
  const whole = new Uint8Array(size)
  let at = 0
  for (const part of parts) {
    whole.set(part, at)
    at += part.length
  }
  return whole
}
