export function median(samples: readonly number[]): number {
  if (samples.length === 0) return NaN
  const sorted = samples.toSorted((a, b) => a - b)
  return (sorted[(sorted.length - 1) >> 1]! + sorted[sorted.length >> 1]!) / 2
}

export function least(samples: readonly number[]): number {
  return samples.length === 0 ? NaN : Math.min(...samples)
}
