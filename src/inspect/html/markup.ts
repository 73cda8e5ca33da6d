import { printable } from '../printable.js'

/** Text that stays text, inside an element or a quoted attribute. */
export function escaped(text: string): string {
  return printable(text).replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`)
}

/** Neighbours are a golden angle apart, so they always differ. */
export function hueStyle(id: number): string {
  return `style="--hue:${Math.round(id * 137.508) % 360}"`
}
