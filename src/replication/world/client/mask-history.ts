/**
 * For each chunk, which entities had a delta in each recent tick. The server codes a mask as its difference from the
 * latest settled one.
 */
export class MaskHistory {
  /** By chunk: pairs of a tick and a mask, oldest first. */
  private readonly chunks: (number[] | undefined)[] = []

  /** The mask of the latest tick up to `settledTick` that had any. */
  referenceOf(chunk: number, settledTick: number): number {
    const pairs = this.chunks[chunk]
    if (pairs === undefined) return 0
    let at = pairs.length - 2
    while (at >= 0 && pairs[at]! > settledTick) at -= 2
    return at < 0 ? 0 : pairs[at + 1]!
  }

  /** Adds a tick's mask. Masks that only a packet with a settled tick before `floor` could need are dropped. */
  add(chunk: number, mask: number, tick: number, floor: number): void {
    const pairs = (this.chunks[chunk] ??= [])
    let at = pairs.length
    while (at > 0 && pairs[at - 2]! > tick) at -= 2
    if (at > 0 && pairs[at - 2] === tick) pairs[at - 1]! |= mask
    else if (at === pairs.length) pairs.push(tick, mask)
    else pairs.splice(at, 0, tick, mask)
    // Pruned in batches, since removing from the front moves the rest.
    if (pairs.length % 32 !== 0) return
    let outdated = 0
    while (outdated + 2 < pairs.length && pairs[outdated + 2]! <= floor) outdated += 2
    pairs.splice(0, outdated)
  }
}
