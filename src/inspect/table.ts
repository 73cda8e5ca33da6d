/** Lines of columns. A heading that ends in `>` marks a column that is aligned to the right. */
export function formatTable(headings: readonly string[], rows: readonly (readonly string[])[]): string {
  const all = [headings.map((heading) => heading.replace(/>$/, '')), ...rows]
  const widths = headings.map((_, column) =>
    all.reduce((most, row) => Math.max(most, row[column]!.length), 0),
  )
  const pad = (cell: string, column: number): string =>
    headings[column]!.endsWith('>') ? cell.padStart(widths[column]!) : cell.padEnd(widths[column]!)
  return all.map((row) => row.map(pad).join('  ').trimEnd()).join('\n')
}

export function percent(share: number): string {
  return `${(share * 100).toFixed(1)}%`
}
