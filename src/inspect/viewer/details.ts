import { printable } from '../printable.js'
import { button, element } from './dom.js'
import type { Field, Tree } from './tree.js'
import { contentsOf, extentOf, pathOf } from './words.js'

/** Laying out more text than this takes a while, so it waits for a click. */
const VALUE_BYTES = 16384

/** Fills the panel about the selected field. `actions` are its buttons. */
export function showDetails(container: HTMLElement, tree: Tree, field: Field, actions: HTMLElement[]): void {
  const { type, wrapper, case: name, place } = field.shape
  const facts = [
    type + (wrapper ? ` in ${wrapper}` : ''),
    name === undefined ? '' : `case ${name}`,
    extentOf(field) + (field.source > 0 && place !== 'content' ? ' of the content' : ''),
  ]
  const text = tree.valueOf(field, VALUE_BYTES)
  const value = element('pre')
  value.textContent = readable(text || contentsOf(tree, field))
  const showAll = button('Show all', () => {
    value.textContent = readable(tree.valueOf(field))
    showAll.remove()
  })
  const heading = element('h2', '', pathOf(field))
  const about = element('p', '', facts.filter(Boolean).join(' · '))
  const isCut = /…>?$/.test(text) && text.length > VALUE_BYTES / 4
  const buttons = element('nav', '', ...(isCut ? [showAll] : []), ...actions)
  container.replaceChildren(buttons, heading, about, value)
  container.scrollTop = 0
}

/** A string keeps its escapes, and breaks its line after each `\n`. */
function readable(text: string): string {
  return printable(text).replace(/\\./g, (escape) => (escape === '\\n' ? '\\n\n' : escape))
}
