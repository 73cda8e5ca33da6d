const MAX_ENTRIES = 2048

/** Memoizes a function. The keys come from untrusted files, so the cache is cleared when it grows too large. */
export function memo<K, V>(make: (key: K) => V): (key: K) => V {
  const results = new Map<K, V>()
  return (key) => {
    let result = results.get(key)
    if (result !== undefined) return result
    result = make(key)
    if (results.size >= MAX_ENTRIES) results.clear()
    results.set(key, result)
    return result
  }
}
