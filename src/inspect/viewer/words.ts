import { formatPath } from '../../bits/fault.js'
import type { Path } from '../../bits/issue.js'
import type { Shape } from '../html/format.js'
import { lineageOf, type Field, type Tree } from './tree.js'

// What the page says about a field.

/** The keys of a field that tells an item from the others, the best first. */
const NAMING_KEYS: readonly unknown[] = ['name', 'key', 'label', 'title']
const SUMMARY_LENGTH = 100
const SUMMARY_VALUE_BYTES = 32
/** A group is described by no more than its first children. */
const CHILDREN_CONSULTED = 16

export function grouped(count: number): string {
  return count.toLocaleString('en')
}

export function quantity(count: number, noun: string): string {
  return `${grouped(count)} ${noun}${count === 1 ? '' : 's'}`
}

export function labelOf({ shape, index }: Field): string {
  return shape.label === undefined ? `[${index}]` : shape.label || '(value)'
}

export function keysOf({ shape, index }: Field): Path {
  return shape.label === undefined ? [index] : (shape.keys ?? [])
}

/** A part of the layout, such as a length, has no key in the value. */
export function isPart({ label, keys }: Shape): boolean {
  return label !== undefined && !keys
}

/** Its path in the value, and its label if it is a part of the layout. */
export function pathOf(field: Field): string {
  const path = formatPath(lineageOf(field).flatMap(keysOf))
  return isPart(field.shape) ? `${path} ${labelOf(field)}`.trim() : path
}

export function extentOf({ start, end }: Field): string {
  const byte = Math.floor(start / 8)
  const place = `byte ${grouped(byte)} (0x${byte.toString(16)})${start % 8 ? `, bit ${start % 8}` : ''}`
  return `${(end - start) % 8 ? quantity(end - start, 'bit') : quantity((end - start) / 8, 'byte')} at ${place}`
}

function firstChildren(tree: Tree, field: Field): Field[] {
  const children: Field[] = []
  if (!field.shape.children) return children
  for (const child of tree.children(field)) if (children.push(child) === CHILDREN_CONSULTED) break
  return children
}

/** The target of a pointer, or the content of a transform. */
export function linkOf(tree: Tree, field: Field): Field | undefined {
  const isLink = ({ shape }: Field): boolean => shape.place !== undefined && shape.label !== '(unreferenced)'
  const own = firstChildren(tree, field).find(isLink)
  // An offset, a size and stored bytes lead where their parent does.
  const { parent, shape } = field
  return (
    own ?? (parent && isPart(shape) && !shape.place ? firstChildren(tree, parent).find(isLink) : undefined)
  )
}

/** The bytes that a content was made from. They come just before it. */
export function storedOf(tree: Tree, content: Field): Field {
  return tree.childAt(content.parent!, Math.max(content.position - 1, 0))!
}

/** The child that holds a group's name. */
export function namingChild(tree: Tree, field: Field): Field | undefined {
  const rank = ({ shape }: Field): number => (shape.children ? -1 : NAMING_KEYS.indexOf(shape.keys?.[0]))
  const candidates = firstChildren(tree, field).filter((child) => rank(child) >= 0)
  return candidates.sort((a, b) => rank(a) - rank(b))[0]
}

/** What a group is: its name from the file, or else its case, or the case of a union just inside it. */
export function captionOf(tree: Tree, field: Field): string {
  const naming = namingChild(tree, field)
  const name = naming ? tree.valueOf(naming, 2 * SUMMARY_VALUE_BYTES) : ''
  if (name !== '' && name !== '""') return name
  if (field.shape.case !== undefined || field.shape.label !== undefined) return field.shape.case ?? ''
  return firstChildren(tree, field).find(({ shape }) => shape.children && shape.case)?.shape.case ?? ''
}

/** The type, or for a union that goes by a name, its case. */
export function typeOf(tree: Tree, field: Field): string {
  const { type, case: name } = field.shape
  return name !== undefined && captionOf(tree, field) !== name ? name : type
}

/** Whether a field only repeats the case of its union, which is a name or `code (name)`. */
export function isTag(tree: Tree, field: Field): boolean {
  const name = field.parent?.shape.case
  if (name === undefined || field.position > 2) return false
  const value = tree.valueOf(field, SUMMARY_VALUE_BYTES).slice(1, -1)
  return name === value || name.endsWith(` (${value})`) || name.startsWith(`${value} (`)
}

/** What a closed group holds, in a line. */
export function contentsOf(tree: Tree, field: Field, depth = 0): string {
  const own = tree.valueOf(field, SUMMARY_VALUE_BYTES)
  if (own !== '' || !field.shape.children) return own
  const { items } = tree.survey(field)
  if (items > 0 && field.shape.type !== 'tuple') return quantity(items, 'item')
  if (field.shape.type === 'runs') return quantity(tree.survey(field).count, 'run')
  const naming = depth === 0 ? namingChild(tree, field) : undefined
  const children = firstChildren(tree, field)
  const holders = children.filter(({ shape }) => !isPart(shape) || shape.place)
  const shown = (holders.length > 0 ? holders : children.filter(({ shape }) => shape.children)).filter(
    (child) => child.position !== naming?.position && !isTag(tree, child),
  )
  if (shown.length === 1) return contentsOf(tree, shown[0]!, depth)
  if (shown.length === 0) return ''
  if (depth > 1) return '{…}'
  let text = ''
  for (const child of shown) {
    if (text.length > SUMMARY_LENGTH) return depth === 0 ? `${text}, …` : `{ ${text}, … }`
    const value = contentsOf(tree, child, depth + 1)
    if (value !== '') text += `${text && ', '}${isPart(child.shape) ? '' : `${labelOf(child)}: `}${value}`
  }
  return depth === 0 ? text : `{ ${text} }`
}

/** Neighbours are a golden angle apart, so they always differ. */
export function hueOf({ parent, position }: Field): number {
  return parent ? Math.round(hueOf(parent) * 1.3 + (position + 1) * 137.5) % 360 : 220
}
