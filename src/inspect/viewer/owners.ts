import type { Shape } from '../html/format.js'
import type { Field, Tree } from './tree.js'

/** Finds the fields that bits belong to. */
export class Owners {
  /** By source, in the order in which they were read. */
  private readonly targets = new Map<number, Field[]>()

  constructor(private readonly tree: Tree) {}

  /**
   * The innermost field of each bit from `start` up to `end`. `top` is the root, or a content. Bits that several
   * fields share go to the first.
   */
  between(top: Field, start: number, end: number): (Field | undefined)[] {
    const owners = new Array<Field | undefined>(Math.max(end - start, 0)).fill(undefined)
    const paint = (field: Field): void => {
      for (let bit = Math.max(field.start, start); bit < Math.min(field.end, end); bit++) {
        const owner = owners[bit - start]
        if (!owner || owner.shape.children) owners[bit - start] = field
      }
      if (field.shape.children) for (const child of this.tree.childrenBetween(field, start, end)) paint(child)
    }
    paint(top)
    // There may be a million targets, and none would take a bit from a leaf.
    if (owners.every((owner) => owner && !owner.shape.children)) return owners
    const painted = new Set<string>()
    for (const target of this.targetsIn(top)) {
      if (target.end <= start || target.start >= end) continue
      const span = `${Math.max(target.start, start)} ${Math.min(target.end, end)}`
      if (!painted.has(span) || target.parent!.shape.place) paint(target)
      painted.add(span)
    }
    return owners
  }

  at(top: Field, bit: number): Field | undefined {
    return this.between(top, bit, bit + 1)[0]
  }

  private targetsIn(top: Field): Field[] {
    const known = this.targets.get(top.source)
    if (known) return known
    const targets: Field[] = []
    const leadsOn = ({ place, hasTargets }: Shape): boolean =>
      place ? place === 'target' : hasTargets === true
    const collect = (field: Field): void => {
      if (field.shape.place === 'target') targets.push(field)
      if (field.shape.hasTargets) for (const child of this.tree.children(field, 0, leadsOn)) collect(child)
    }
    collect(top)
    this.targets.set(top.source, targets)
    return targets
  }
}

/** The root or the content that a field lies in. */
export function topOf(field: Field): Field {
  return field.parent && field.shape.place !== 'content' ? topOf(field.parent) : field
}
