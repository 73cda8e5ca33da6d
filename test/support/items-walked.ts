const walkers = [
  [
    Array.prototype,
    [Symbol.iterator, 'concat', 'filter', 'findIndex', 'findLastIndex', 'indexOf', 'slice', 'sort'],
  ],
  [Set.prototype, [Symbol.iterator]],
] as const

/** How many items `run` has the built-in methods of arrays and sets go through, at worst. It stands for time. */
export function itemsWalked(run: () => void): number {
  let count = 0
  const restores: (() => void)[] = []
  let isCounting = false
  function meter(prototype: object, key: PropertyKey, cost: (self: never, given: number[]) => number) {
    const original = Reflect.get(prototype, key)
    restores.push(() => Reflect.set(prototype, key, original))
    Reflect.set(prototype, key, function (this: never, ...given: number[]) {
      if (isCounting) count += cost(this, given)
      return Reflect.apply(original, this, given)
    })
  }
  for (const [prototype, keys] of walkers) {
    for (const key of keys)
      meter(prototype, key, (self: unknown[] | Set<unknown>) => ('size' in self ? self.size : self.length))
  }
  meter(Array.prototype, 'splice', (self: unknown[], given) => self.length - given[0]!)
  try {
    isCounting = true
    run()
    return count
  } finally {
    restores.forEach((restore) => restore())
  }
}
