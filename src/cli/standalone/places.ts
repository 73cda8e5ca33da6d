import { formatPath } from '../../bits/fault.js'
import { childrenOf } from '../../schema/children.js'
import { isDependent, type Node } from '../../schema/node.js'
import { Failure } from '../failure.js'

/** The path of each node and field in a module's codecs, such as `Save.players[].name`. */
export type Places = ReadonlyMap<object, string>

/** Why a part of a codec cannot be in a standalone module. */
export class Refusal extends Failure {
  constructor(place: string, problem: string) {
    super(`${place} ${problem}, so it cannot be standalone: compile it without --standalone`)
  }
}

/** A part that is used twice gets the first of its paths. */
export function placesIn(roots: Iterable<readonly [name: string, node: Node]>): Places {
  const places = new Map<object, string>()

  function visit(node: Node, place: string): void {
    if (places.has(node)) return
    places.set(node, place)
    if (node.kind === 'lazy') visit(node.target(), place)
    else if (node.kind === 'list') visit(node.item, `${place}[]`)
    else if (node.kind !== 'struct') for (const child of childrenOf(node)) visit(child, place)
    else
      for (const field of node.fields) {
        const step = formatPath([field.key])
        const inner = step.startsWith('[') ? place + step : `${place}.${step}`
        if (!places.has(field)) places.set(field, inner)
        for (const { node } of isDependent(field) ? (field.known?.cases ?? []) : [field]) visit(node, inner)
      }
  }

  for (const [name, node] of roots) visit(node, name)
  return places
}
