import { printable } from '../printable.js'

/** An element. Strings become text and never markup, with invisible characters spelled out. */
export function element<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  className = '',
  ...content: (Node | string)[]
): HTMLElementTagNameMap[K] {
  const made = document.createElement(tag)
  if (className) made.className = className
  made.append(...content.map((part) => (typeof part === 'string' ? printable(part) : part)))
  return made
}

export function button(label: string, onClick: () => void): HTMLButtonElement {
  return Object.assign(element('button', '', label), { onclick: onClick })
}

export function byId(id: string): HTMLElement {
  return document.getElementById(id)!
}

/** Keys with these held belong to the browser. */
export function hasModifier({ ctrlKey, metaKey, altKey }: KeyboardEvent): boolean {
  return ctrlKey || metaKey || altKey
}

/**
 * The scroll position at which something is in view, with a margin. It is `top` if that will do. What was out of
 * sight comes to the upper middle, where what is around it shows too.
 */
export function scrollToShow(top: number, height: number, start: number, end: number): number {
  const margin = Math.min(66, height / 4)
  if (end <= top || start >= top + height) top = start - Math.max(height / 3, margin)
  return Math.min(Math.max(top, end + margin - height), start - margin)
}
