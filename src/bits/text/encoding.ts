import { fail } from '../fault.js'

/** A conversion between strings and bytes that refuses whatever it could not give back unchanged. */
export interface TextConversion {
  /** Its name in layout descriptions. */
  readonly name: string
  readonly unitBytes: 1 | 2
  /** Checks the text and gives its length in units. */
  readonly measure: (text: string) => number
  /** Writes text that `measure` found to take `byteLength` bytes. */
  readonly encode: (text: string, bytes: Uint8Array, at: number, byteLength: number) => void
  readonly decode: (bytes: Uint8Array, at: number, byteLength: number) => string
  /** For a user's encoding: text to the form that the functions above work on, and back. */
  readonly pack?: (text: string) => string
  readonly unpack?: (packed: string) => string
}

/** Builds a string in pieces, because a call takes only so many arguments. */
export function fromUnits(count: number, unitAt: (index: number) => number): string {
  let text = ''
  for (let start = 0; start < count; start += 4096) {
    const units: number[] = []
    for (let index = start; index < Math.min(start + 4096, count); index++) units.push(unitAt(index))
    text += String.fromCharCode(...units)
  }
  return text
}

/** Refuses the surrogate at `index` unless it starts a pair. */
export function checkSurrogatePair(text: string, index: number): void {
  if (text.codePointAt(index)! > 0xffff) return
  fail('invalid_text', `a lone surrogate (${unitName(text.charCodeAt(index))}) at index ${index}`)
}

export function unitName(unit: number): string {
  return `U+${unit.toString(16).toUpperCase().padStart(4, '0')}`
}
