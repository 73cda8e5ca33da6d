const UNITS = ['bytes', 'KiB', 'MiB', 'GiB']

/** Reads a size such as `4096`, `500M` or `2GiB`. The units are powers of 1,024, however they are spelt. */
export function parseSize(text: string): number | undefined {
  const [, count, unit] = /^(\d+(?:\.\d+)?) ?(?:([kmg])i?)?b?$/i.exec(text) ?? []
  if (count === undefined) return undefined
  return Math.floor(Number(count) * 1024 ** (unit ? 'kmg'.indexOf(unit.toLowerCase()) + 1 : 0))
}

/** In the largest unit that divides it. */
export function formatSize(bytes: number): string {
  const power = UNITS.findLastIndex((_, each) => each === 0 || (bytes > 0 && bytes % 1024 ** each === 0))
  return `${bytes / 1024 ** power} ${UNITS[power]}`
}
