import { formatPath } from '../../bits/fault.js'
import { offsetText, typeText } from '../field-text.js'
import { endOf } from '../model.js'
import { valueText } from '../printable.js'
import { escaped, hueStyle } from './markup.js'
import type { Entry } from './outline.js'

/** Lists with more items than this start with only the first one open. */
const MAX_OPEN_ITEMS = 4

/** What a row inherits from those around it. */
interface Place {
  /** The id of the field whose bytes it lies in. */
  readonly grid: number
  readonly transforms: number
  readonly isInTarget: boolean
}

const PAYLOAD: Place = { grid: 0, transforms: 0, isInTarget: false }

/** The fields as nested rows that can be opened and closed. */
export function valueTree({ field, id, lastId, children }: Entry, open = true, outer = PAYLOAD): string {
  const { label, path, bitOffset, bitLength, stopped } = field
  const place = field.bytes
    ? { grid: id, transforms: outer.transforms + 1, isInTarget: false }
    : { ...outer, isInTarget: outer.isInTarget || field.elsewhere === true }
  // A target's bits may be drawn as those of another that shares them, so they are found by their place.
  const span = place.isInTarget ? ` data-span="${place.grid} ${bitOffset} ${endOf(field)}"` : ''
  const attributes =
    `class="row${stopped ? ' stopped' : ''}" data-id="${id}" data-last="${lastId}" ${hueStyle(id)} ` +
    `title="${escaped(formatPath(path))}"${span}`
  const cells =
    `<b>${escaped(label || '(value)')}</b><i>${escaped(typeText(field))}</i><span>${escaped(valueText(field))}</span>` +
    `<i>${field.elsewhere ? '→ ' : ''}${offsetText(field, place.transforms)} + ${bitLength}</i>`
  if (children.length === 0) return `<div ${attributes} tabindex="0">${cells}</div>`
  const isOpen = ({ field: child }: Entry): boolean =>
    children.length <= MAX_OPEN_ITEMS || !/^\[[1-9]/.test(child.label) || child.stopped === true
  const inside = children.map((child) => valueTree(child, isOpen(child), place)).join('\n')
  return `<details${open ? ' open' : ''}><summary ${attributes}>${cells}</summary>\n${inside}</details>`
}
