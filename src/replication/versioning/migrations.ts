import { fail, Fault, toFault } from '../../bits/fault.js'
import type { Path } from '../../bits/issue.js'
import { mapNode, selectNode } from '../../runtime/kinds.js'
import type { MapNode, Node } from '../../schema/node.js'

/** Stops a migration with `invalid_value`. The path leads to the part that is at fault. */
export type Refuse = (reason: string, path?: Path) => never

/** How values pass between one layout and the next. The functions must be pure. */
export interface Migration<Old, New> {
  /** Turns a value of the previous layout into one of this layout. */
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

interface Step extends Migration<unknown, unknown> {
  readonly older: number
  readonly newer: number
}

/** @internal Each stage's bits, with the last stage's value. */
export function stagesNode(stages: readonly Stage[]): Node {
  const steps = stages.slice(1).map(({ versions, migration }, index): Step => {
    return {
      up: migration!.up,
      down: migration!.down,
      older: stages[index]!.versions.at(-1)!,
      newer: versions[0]!,
    }
  })
  const branches = stages.map(({ node }, index) =>
    index < steps.length ? migrated(node, steps, index) : node,
  )
  return steps.length === 0
    ? branches[0]!
    : selectNode(
        steps.map(({ newer }) => newer),
        branches,
      )
}

/** One node runs all the steps from `first` on, so a long chain does not nest. */
function migrated(child: Node, steps: readonly Step[], first: number): MapNode {
  return mapNode('migration', child, {
    decode(value) {
      for (let index = first; index < steps.length; index++) {
        const { up, older, newer } = steps[index]!
        value = migrate(up, value, older, newer)
      }
      return value
    },
    encode(value, { version }) {
      for (let index = steps.length - 1; index >= first; index--) {
        const { down, older, newer } = steps[index]!
        if (!down)
          fail(
            'unknown_version',
            `version ${version} cannot be written: the migration to ${newer} has no down`,
          )
        value = migrate(down, value, newer, older)
      }
      return value
    },
  })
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
