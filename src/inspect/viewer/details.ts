import { printable } from '../printable.js'
import { button, element } from './dom.js'
import type { Field, Tree } from './tree.js'
import { contentsOf, extentOf, pathOf } from './words.js'

/** More than fills the panel. The rest of a value waits for a click. */
const VALUE_BYTES = 4096

/** Fills the panel about the selected field. `actions` are its buttons. */
export function showDetails(container: HTMLElement, tree: Tree, field: Field, actions: HTMLElement[]): void {
  const { type, wrapper, case: name, place } = field.shape
  const facts = [
    type + (wrapper ? ` in ${wrapper}` : ''),
    name === undefined ? '' : `case ${name}`,
    extentOf(field) + (field.source > 0 && place !== 'content' ? ' of the content' : ''),
  ]
  const value = element('pre', '', ...piecesOf(tree.valueOf(field, VALUE_BYTES) || contentsOf(tree, field)))
  const buttons = element('nav', '', ...actions)
  const about = element('p', '', facts.filter(Boolean).join(' · '))
  container.replaceChildren(buttons, element('h2', '', pathOf(field)), about, value)
  container.className = ''
  container.scrollTop = 0
  if (container.scrollHeight <= container.clientHeight) return
  const showAll = button('Show all', () => {
    value.replaceChildren(...piecesOf(tree.valueOf(field) || contentsOf(tree, field)))
    container.className = 'whole'
    container.focus()
    showAll.remove()
  })
  buttons.prepend(showAll)
}

/** A browser lays out only the pieces that are in view, so a value of megabytes does not freeze it. */
function piecesOf(text: string): HTMLElement[] {
  const pieces = readable(text).match(/[^]{1,60000}/gu) ?? []
  return pieces.map((textContent) => Object.assign(element('span'), { textContent }))
}

/** A string keeps its escapes, and breaks its line after each `\n`. */
function readable(text: string): string {
  return printable(text).replace(/\\./g, (escape) => (escape === '\\n' ? '\\n\n' : escape))
}
