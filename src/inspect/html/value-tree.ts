import { formatPath } from '../../bits/fault.js'
import { valueText } from '../printable.js'
import { escaped, hueStyle } from './markup.js'
import type { Entry } from './outline.js'

/** Lists with more items than this start with only the first one open. */
const MAX_OPEN_ITEMS = 4

/** The fields as nested rows that can be opened and closed. */
export function valueTree({ field, id, lastId, children }: Entry, open = true): string {
  const { label, path, type, bitOffset, bitLength, stopped } = field
  const attributes =
    `class="row${stopped ? ' stopped' : ''}" data-id="${id}" data-last="${lastId}" ${hueStyle(id)} ` +
    `title="${escaped(formatPath(path))}"`
  const cells =
    `<b>${escaped(label || '(value)')}</b><i>${escaped(type)}</i><span>${escaped(valueText(field))}</span>` +
    `<i>${bitOffset} + ${bitLength}</i>`
  if (children.length === 0) return `<div ${attributes} tabindex="0">${cells}</div>`
  const isOpen = ({ field: child }: Entry): boolean =>
    children.length <= MAX_OPEN_ITEMS || !/^\[[1-9]/.test(child.label) || child.stopped === true
  const inside = children.map((child) => valueTree(child, isOpen(child))).join('\n')
  return `<details${open ? ' open' : ''}><summary ${attributes}>${cells}</summary>\n${inside}</details>`
}
