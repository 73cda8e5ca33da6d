import { Fault, toFault } from '../../bits/fault.js'
import type { Path } from '../../bits/issue.js'
import type { MapNode, Node, SelectNode } from '../../core/node.js'

/** Stops a migration with `invalid_value`. The path leads to the part that is at fault. */
export type Refuse = (reason: string, path?: Path) => never

/** How values pass between one layout and the next. The functions must be pure. */
export interface Migration<Old, New> {
  readonly up: (old: Old, refuse: Refuse) => New
  /** Refuses, or leaves out, what the old layout cannot hold. Default: older layouts cannot be written. */
  readonly down?: ((value: New, refuse: Refuse) => Old) | undefined
}

/** @internal One layout in a chain. */
export interface Stage {
  readonly versions: readonly number[]
  readonly node: Node
  /** From the stage before, which the first lacks. */
  readonly migration?: Migration<unknown, unknown>
}

/** @internal Each stage's bits, with the last stage's value. */
export function stagesNode(stages: readonly Stage[]): Node {
  if (stages.length === 1) return stages[0]!.node
  const branches = stages.map((_, index) => migrated(stages.slice(index)))
  return {
    kind: 'select',
    since: stages.slice(1).map(({ versions }) => versions[0]!),
    branches,
  } satisfies SelectNode
}

function migrated(stages: readonly Stage[]): Node {
  const child = stages[0]!.node
  if (stages.length === 1) return child
  const steps = stages.slice(1).map(({ versions, migration }, index) => ({
    ...migration!,
    older: stages[index]!.versions.at(-1)!,
    newer: versions[0]!,
  }))
  const barrier = steps.findLast(({ down }) => !down)
  return {
    kind: 'map',
    role: 'migration',
    child,
    decode: (old) => steps.reduce((value, { up, older, newer }) => migrate(up, value, older, newer), old),
    encode(current, { activeVersion }) {
      if (barrier) {
        const reason = `version ${activeVersion} cannot be written: the migration to ${barrier.newer} has no down`
        throw new Fault('unknown_version', reason)
      }
      return steps.reduceRight(
        (value, { down, older, newer }) => migrate(down!, value, newer, older),
        current,
      )
    },
  } satisfies MapNode
}

function migrate(step: Migration<unknown, unknown>['up'], value: unknown, from: number, to: number): unknown {
  try {
    return step(value, refuse)
  } catch (thrown) {
    const { code, reason, path } = toFault(thrown)
    throw new Fault(code, `${reason} (migrating from version ${from} to ${to})`, undefined, path)
  }
}

function refuse(reason: string, path: Path = []): never {
  throw new Fault('invalid_value', reason, undefined, [...path])
}
