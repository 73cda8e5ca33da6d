import type fc from 'fast-check'
import type { Path } from '../../bits/issue.js'
import type { CodecOptions } from '../../bits/options.js'
import type { Node } from '../../schema/node.js'
import { Probe } from '../probe/probe.js'

export type Values = fc.Arbitrary<unknown>

/** How large integers and lengths get. The lesser sizes are for when ordinary values are refused. */
export type Size = 'full' | 'small' | 'least'

/** The depth after which a recursive value takes the shortest way to end. */
const USUAL_DEPTH = 4

interface Shared {
  readonly walk: (node: Node, scope: Scope) => Values
  readonly overrides: ReadonlyMap<Node, Values>
  readonly built: WeakMap<Node, Map<string, Values>>
}

interface Place {
  readonly probe: Probe
  readonly size: Size
  /** How many lists enclose the place. */
  readonly nesting: number
  /** How many recursive references and dependent fields lead to it. */
  readonly depth: number
  readonly path: Path
  /** The length of all contents in a `withLengths`, so that those that share a length agree. */
  readonly sharedLength?: number
}

/** The generator's current place in a codec. */
export class Scope {
  private constructor(
    private readonly shared: Shared,
    readonly place: Place,
  ) {}

  static root(walk: Shared['walk'], overrides: Shared['overrides'], options: CodecOptions): Scope {
    const place: Place = { probe: Probe.of(options), size: 'full', nesting: 0, depth: 0, path: [] }
    return new Scope({ walk, overrides, built: new WeakMap() }, place)
  }

  get probe(): Probe {
    return this.place.probe
  }

  get overrides(): Shared['overrides'] {
    return this.shared.overrides
  }

  /** Whether recursion has to take the shortest way out from here. */
  get isEnding(): boolean {
    const { size, depth, probe } = this.place
    const limit = { full: USUAL_DEPTH, small: 1, least: 0 }[size]
    return depth >= Math.min(limit, probe.ambient.maxDepth)
  }

  with(changes: Partial<Place>): Scope {
    return new Scope(this.shared, { ...this.place, ...changes })
  }

  at(key: string | number): Scope {
    return this.with({ path: [...this.place.path, key] })
  }

  deeper(): Scope {
    return this.with({ depth: this.place.depth + 1 })
  }

  /**
   * The generator of a node. It is cached for equivalent places, or recursion would multiply the work at each level.
   */
  valuesOf(node: Node): Values {
    const { built, walk } = this.shared
    const { size, nesting, depth, sharedLength, probe } = this.place
    const key = `${size} ${nesting} ${depth} ${sharedLength} ${probe.key}`
    const known = built.get(node) ?? new Map<string, Values>()
    built.set(node, known)
    if (!known.has(key)) known.set(key, walk(node, this))
    return known.get(key)!
  }
}
