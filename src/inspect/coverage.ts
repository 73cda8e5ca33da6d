/** The bits from `start` up to `end`. */
export interface Span {
  readonly start: number
  readonly end: number
}

/** The bits that have been claimed so far. */
export class Coverage {
  /** In order, and no two touch. */
  private readonly spans: Span[] = []

  /** Claims the bits from `start` up to `end`, and gives those of them that were still free. */
  claim(start: number, end: number): Span[] {
    if (end <= start) return []
    const { spans } = this
    const first = this.firstReaching(start)
    const free: Span[] = []
    let [position, next] = [start, first]
    for (; next < spans.length && spans[next]!.start <= end; next++) {
      if (spans[next]!.start > position) free.push({ start: position, end: spans[next]!.start })
      position = spans[next]!.end
    }
    if (position < end) free.push({ start: position, end })
    const merged = { start: Math.min(start, spans[first]?.start ?? start), end: Math.max(end, position) }
    spans.splice(first, next - first, merged)
    return free
  }

  private firstReaching(position: number): number {
    let [low, high] = [0, this.spans.length]
    while (low < high) {
      const middle = (low + high) >>> 1
      if (this.spans[middle]!.end < position) low = middle + 1
      else high = middle
    }
    return low
  }
}
