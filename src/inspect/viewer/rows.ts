import { element } from './dom.js'
import type { Field, Tree } from './tree.js'
import { captionOf, contentsOf, hueOf, isPart, labelOf, quantity, typeOf } from './words.js'

const VALUE_BYTES = 96
/** A longer value would not fit on a line of its own either, so it stays beside its name. */
const MAX_WRAPPED = 60

/** The positions of some of a field's children, from the first up to the second. */
export type Range = readonly [number, number]

/** The tree's row for a field, or for a range of its children. */
export function rowElement(tree: Tree, field: Field, range: Range | undefined, level: number): HTMLElement {
  const { shape } = field
  const twisty = element('span', 'twisty')
  twisty.setAttribute('aria-hidden', 'true')
  const row = element(
    'div',
    shape.stopped && !range ? 'row stopped' : 'row',
    twisty,
    element('span', 'cells', ...(range ? rangeCells(tree, field, range) : fieldCells(tree, field))),
    element('i', 'type', range ? '' : typeOf(tree, field)),
  )
  row.setAttribute('role', 'treeitem')
  row.setAttribute('aria-level', String(level + 1))
  row.setAttribute('aria-selected', 'false')
  if (shape.children) row.setAttribute('aria-expanded', 'false')
  row.style.cssText = `--level:${level};--hue:${hueOf(field)}`
  row.tabIndex = -1
  return row
}

function fieldCells(tree: Tree, field: Field): HTMLElement[] {
  const { shape } = field
  const cells = [element('b', isPart(shape) ? 'name part' : 'name', labelOf(field))]
  const caption = captionOf(tree, field)
  const value = shape.stopped === 'here' ? '← reading stopped here' : tree.valueOf(field, VALUE_BYTES)
  if (caption) cells.push(element('b', 'caption', caption))
  if (value) cells.push(element('span', value.length > MAX_WRAPPED ? 'value long' : 'value', value))
  else if (shape.children) {
    // An open group has its contents below it, so only a count of items stays in view.
    const isCount = tree.survey(field).items > 0 && shape.type !== 'tuple'
    cells.push(element('span', isCount ? 'summary count' : 'summary', contentsOf(tree, field)))
  }
  return cells
}

function rangeCells(tree: Tree, field: Field, [from, to]: Range): HTMLElement[] {
  const ends = [from, to - 1].map((position) => labelOf(tree.childAt(field, position)!))
  return [element('b', 'name', ends.join(' … ')), element('span', 'summary', quantity(to - from, 'row'))]
}
