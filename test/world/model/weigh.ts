/** About how many bytes can be reached from `root`. Unlike the heap's size, it is the same in every run. */
export function weigh(root: object): number {
  const seen = new Set<object>([root])
  let bytes = 0
  for (const item of seen) {
    if (item instanceof ArrayBuffer) bytes += item.byteLength
    const parts = partsOf(item)
    bytes += 16 + 8 * parts.length
    for (const part of parts) if (typeof part === 'object' && part !== null) seen.add(part)
  }
  return bytes
}

function partsOf(item: object): unknown[] {
  if (ArrayBuffer.isView(item)) return [item.buffer]
  if (item instanceof Map) return [...item.keys(), ...item.values()]
  return item instanceof Set ? [...item] : Object.values(item)
}
