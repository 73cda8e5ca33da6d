import { numberAt } from '../html/values.js'
import { element } from './dom.js'
import type { Field, Tree } from './tree.js'
import { hueOf } from './words.js'

// The lines of the byte view.

export type Mode = 'hex' | 'bits'

/** What the lines in view are drawn from. */
export interface Scene {
  readonly tree: Tree
  readonly source: number
  readonly mode: Mode
  readonly bytesPerLine: number
  readonly offsetDigits: number
  readonly ownerOf: (bit: number) => Field | undefined
  readonly selected: Field
  readonly cursor: number
}

/** The characters that each byte takes in a line, with the column on the right. */
export const BYTE_WIDTH: Readonly<Record<Mode, number>> = { hex: 4, bits: 12 }

export function headings({ mode, bytesPerLine }: Scene): HTMLElement {
  const [main, side] = mode === 'hex' ? ['hex', 'text'] : [bytesPerLine > 1 ? 'bits, as read' : 'bits', 'hex']
  return element(
    'div',
    'line headings',
    element('span', '', 'byte'),
    element('span', '', main),
    element('span', '', side),
  )
}

export function line(scene: Scene, index: number): HTMLElement {
  const { tree, source, mode, bytesPerLine, offsetDigits } = scene
  const bytes = tree.sources[source]!
  const stop = tree.outline.stops[source]
  const first = index * bytesPerLine
  const end = Math.min(first + bytesPerLine, bytes.length)
  const [main, side] = [element('span'), element('span')]
  const add = (text: string, bit: number, count: number): HTMLElement => {
    if (stop !== undefined && stop >= bit && stop < bit + count) main.append(element('mark'))
    return main.appendChild(cell(scene, text, bit, count))
  }
  for (let at = first; at < end; at++) {
    const byte = bytes[at]!
    const digits = byte.toString(16).padStart(2, '0')
    if (mode === 'hex') add(digits, at * 8, 8)
    for (let bit = at * 8; mode === 'bits' && bit < at * 8 + 8; bit++) {
      const digit = numberAt(tree.bitsOf(scene.ownerOf(bit) ?? { ...tree.root, source }, bit, bit + 1), 0, 1)
      add(String(digit), bit, 1).classList.toggle('starts-byte', bit === at * 8 && at > first)
    }
    const character = byte >= 32 && byte < 127 ? String.fromCharCode(byte) : '·'
    side.append(cell(scene, mode === 'hex' ? character : digits, at * 8, 8))
  }
  // The input ended just where another field should have begun.
  if (stop === bytes.length * 8 && end < first + bytesPerLine)
    main.append(element('mark'), element('span', 'stop-note', ' end'))
  const offset = element('i', '', `0x${first.toString(16).padStart(offsetDigits, '0')}`)
  return element('div', `line ${mode}`, offset, main, side)
}

function cell(
  { ownerOf, selected, cursor, mode }: Scene,
  text: string,
  bit: number,
  count: number,
): HTMLElement {
  const made = element('b', '', text)
  // A byte that several fields share has the colour of the selected one.
  const owner = ownerOf(overlaps(selected, bit, bit + count) ? Math.max(bit, selected.start) : bit)
  made.dataset.bit = String(bit)
  made.dataset.end = String(bit + count)
  if (owner) {
    made.className = owner.shape.label === '(unreferenced)' ? 'unreferenced' : 'owned'
    made.style.setProperty('--hue', String(hueOf(owner)))
  }
  // To light up all the bits, as for the whole value, would tell nothing.
  const isTop = selected.shape.children && (!selected.parent || selected.shape.place === 'content')
  if (!(isTop && selected.start === 0) && overlaps(selected, bit, bit + count)) made.classList.add('lit')
  if (cursor >= bit && cursor < bit + count && (mode === 'hex' || count === 1)) made.classList.add('cursor')
  return made
}

export function overlaps(field: Field, start: number, end: number): boolean {
  return Math.max(field.start, start) < Math.min(field.end, end)
}
