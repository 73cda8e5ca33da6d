/** The lines that one text loses and gains to become another, in order, each after `- ` or `+ `. */
export function diffLines(before: readonly string[], after: readonly string[]): string[] {
  // shared[i][j] is the length of the longest common subsequence of before[i…] and after[j…].
  const shared = Array.from({ length: before.length + 1 }, () => new Uint16Array(after.length + 1))
  for (let i = before.length - 1; i >= 0; i--) {
    const [row, below] = [shared[i]!, shared[i + 1]!]
    for (let j = after.length - 1; j >= 0; j--)
      row[j] = before[i] === after[j] ? below[j + 1]! + 1 : Math.max(below[j]!, row[j + 1]!)
  }
  const changes: string[] = []
  let [i, j] = [0, 0]
  while (i < before.length || j < after.length) {
    if (before[i] === after[j]) [i, j] = [i + 1, j + 1]
    else if (i < before.length && shared[i + 1]![j] === shared[i]![j]) changes.push(`- ${before[i++]}`)
    else changes.push(`+ ${after[j++]}`)
  }
  // Otherwise a line that has only changed its place would look like no change at all.
  const all = new Set(changes)
  return changes.map((line) => (line[0] === '+' && all.has(`-${line.slice(1)}`) ? `${line} (moved)` : line))
}
