import fc from 'fast-check'
import { formatPath, toIssue } from '../../bits/fault.js'
import { received } from '../../runtime/aside.js'
import type { Node } from '../../schema/node.js'
import type { Scope, Values } from './scope.js'

/** How many candidates come from the first source before the others take turns with it. */
const PREFERRED_TRIES = 12
const MAX_TRIES = 3000
/** How many candidates may fail because a dependent field has no valid value. Each such failure costs `MAX_TRIES`. */
const MAX_DEAD_ENDS = 20

interface Origin {
  readonly source: Values
  readonly candidate: fc.Value<unknown>
}

/** Like `map` and `filter` in one, but it gives up where fast-check's `filter` would go on for ever. */
class Accepted extends fc.Arbitrary<unknown> {
  private readonly built: Values[] = []

  constructor(
    private readonly scope: Scope,
    private readonly sources: readonly (() => Values)[],
    private readonly convert: (candidate: unknown) => unknown,
  ) {
    super()
  }

  generate(random: fc.Random, bias: number | undefined): fc.Value<unknown> {
    let refusal: unknown
    let deadEnds = 0
    for (let tries = 0; tries < MAX_TRIES; tries++) {
      const turn = tries < PREFERRED_TRIES ? 0 : turnAt(tries, this.sources.length)
      const source = (this.built[turn] ??= this.sources[turn]!())
      const candidate = source.generate(random, tries < PREFERRED_TRIES ? bias : undefined)
      try {
        return this.accept({ source, candidate })
      } catch (thrown) {
        if (turn === 0) refusal = thrown
        // As a plain error, so that enclosing dependent fields do not multiply the tries.
        if (thrown instanceof NoValues && ++deadEnds === MAX_DEAD_ENDS)
          throw new Error(thrown.message, { cause: thrown })
      }
    }
    throw noValues(this.scope, `${MAX_TRIES} candidates were refused (${toIssue(refusal).message})`)
  }

  canShrinkWithoutContext(_value: unknown): _value is unknown {
    return false
  }

  shrink(_value: unknown, origin: unknown): fc.Stream<fc.Value<unknown>> {
    return origin ? fc.stream(this.smaller(origin as Origin)) : fc.Stream.nil()
  }

  private *smaller({ source, candidate }: Origin): Generator<fc.Value<unknown>> {
    for (const next of source.shrink(candidate.value, candidate.context)) {
      try {
        yield this.accept({ source, candidate: next })
      } catch {
        // Refused, like any other candidate.
      }
    }
  }

  private accept(origin: Origin): fc.Value<unknown> {
    return new fc.Value(this.convert(origin.candidate.value), origin)
  }
}

/** Earlier sources give more varied values, so each gets a few tries in a row before the next. */
function turnAt(tries: number, sources: number): number {
  return Math.floor((tries - PREFERRED_TRIES) / 4 + 1) % sources
}

class NoValues extends Error {}

export function noValues(scope: Scope, reason: string): Error {
  const where = formatPath(scope.place.path) || 'the codec'
  return new NoValues(
    `arbitrary: found no value for ${where}: ${reason}. Give it a generator: { overrides: [override(codec, values)] }`,
  )
}

/** Converts candidates, and discards those for which `convert` throws. If many are discarded, it tries smaller ones. */
export function accepted(
  scope: Scope,
  candidates: (scope: Scope) => Values,
  convert: (candidate: unknown) => unknown,
  lastResort?: () => Values,
): Values {
  const sizes = ['full', 'small', 'least'] as const
  const sources = sizes
    .slice(sizes.indexOf(scope.place.size))
    .map((size) => () => candidates(scope.with({ size })))
  return new Accepted(scope, lastResort ? [...sources, lastResort] : sources, convert)
}

/** The candidates that the node can write. */
export function fitting(
  node: Node,
  scope: Scope,
  candidates: (scope: Scope) => Values,
  lastResort?: () => Values,
): Values {
  return accepted(scope, candidates, (value) => checkWrites(node, value, scope), lastResort)
}

export function checkWrites(node: Node, value: unknown, { probe }: Scope): unknown {
  if (value instanceof Refusal) throw value.reason
  probe.writing((writer) => probe.backend.writerOf(node)(writer, value))
  return value
}

export function receivedIn({ probe }: Scope, node: Node, value: unknown): unknown {
  return probe.writing((writer) => received(node, value, writer))
}

/** Marks a refused candidate. It is returned, not thrown, since fast-check's combinators do not expect exceptions. */
export class Refusal {
  constructor(readonly reason: unknown) {}
}

export function orRefusal<T>(make: () => T): T | Refusal {
  try {
    return make()
  } catch (thrown) {
    return new Refusal(thrown)
  }
}

class OrDeadEnd<T> extends fc.Arbitrary<T | Refusal> {
  constructor(private readonly values: fc.Arbitrary<T>) {
    super()
  }

  generate(random: fc.Random, bias: number | undefined): fc.Value<T | Refusal> {
    try {
      return this.values.generate(random, bias)
    } catch (thrown) {
      if (thrown instanceof NoValues) return new fc.Value(new Refusal(thrown), undefined)
      throw thrown
    }
  }

  canShrinkWithoutContext(_value: unknown): _value is T {
    return false
  }

  shrink(value: T | Refusal, context: unknown): fc.Stream<fc.Value<T | Refusal>> {
    return value instanceof Refusal ? fc.Stream.nil() : this.values.shrink(value, context)
  }
}

/** Gives a `Refusal` where a part has no valid value after these earlier fields, so that other ones are tried. */
export function orDeadEnd<T>(values: fc.Arbitrary<T>): fc.Arbitrary<T | Refusal> {
  return new OrDeadEnd(values)
}
