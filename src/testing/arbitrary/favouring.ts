import fc from 'fast-check'

class Among<T> extends fc.Arbitrary<T> {
  constructor(
    private readonly domain: fc.Arbitrary<T>,
    private readonly picks: fc.Arbitrary<T>,
  ) {
    super()
  }

  generate(random: fc.Random, bias: number | undefined): fc.Value<T> {
    return new fc.Value(this.picks.generate(random, bias).value, undefined)
  }

  canShrinkWithoutContext(value: unknown): value is T {
    return this.domain.canShrinkWithoutContext(value)
  }

  shrink(value: T, context: unknown): fc.Stream<fc.Value<T>> {
    const canShrink = context !== undefined || this.domain.canShrinkWithoutContext(value)
    return canShrink ? this.domain.shrink(value, context) : fc.Stream.nil()
  }
}

/** Draws from `picks`, but shrinks through the whole domain, so a boundary leads to the smallest failure. */
export function among<T>(domain: fc.Arbitrary<T>, picks: fc.Arbitrary<T>): fc.Arbitrary<T> {
  return new Among(domain, picks)
}

/** The domain's values, with `edges` a third of the time. */
export function favouring<T>(
  domain: fc.Arbitrary<T>,
  edges: readonly T[],
  usual: fc.Arbitrary<T> = domain,
): fc.Arbitrary<T> {
  return among(domain, fc.oneof({ arbitrary: usual, weight: 2 }, fc.constantFrom(...edges)))
}
