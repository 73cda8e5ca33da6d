import { Source } from '../../core/compiler/source.js'
import type { UpdateLayout } from './layout.js'

/**
 * The loops of `cache.ts` and `pack.ts` as straight-line code, for a snapshot whose fields all have a fixed size.
 * Looking up each field's size and place takes those loops longer than the work itself.
 */
export interface Unrolled {
  /** Copies the words that differ, and sets their fields' bits in `changed`. */
  readonly refresh: (view: DataView, words: Int32Array, changed: Int32Array) => void
  readonly measure: (mask: Int32Array) => number
  readonly pack: (words: Int32Array, mask: Int32Array, bytes: Uint8Array, position: number) => void
}

/** A field's place in the mask, and its size in bits. */
type Fields = readonly (readonly [maskBit: number, size: number])[]

export function unroll(layout: UpdateLayout, fields: Fields): Unrolled {
  return { refresh: refresher(fields), measure: measurer(layout, fields), pack: packer(layout, fields) }
}

function refresher(fields: Fields): Unrolled['refresh'] {
  const source = new Source()
  let at = 0
  for (const [bit, size] of fields) {
    for (let left = size; left > 0; left -= 32, at++) {
      const word = source.define('word', `view.getInt32(${at * 4}, true)`)
      source.add(
        `if (${word} !== words[${at}]) { words[${at}] = ${word}; changed[${bit >>> 5}] |= ${1 << bit} }`,
      )
    }
  }
  return source.build('view, words, changed')
}

function measurer({ headerBits }: UpdateLayout, fields: Fields): Unrolled['measure'] {
  const source = new Source()
  source.add(
    `return ${[headerBits, ...fields.map(([bit, size]) => `(${has(bit)} ? ${size} : 0)`)].join(' + ')}`,
  )
  return source.build('mask')
}

function packer(
  { isCounted, headerBits, fields: { length: count } }: UpdateLayout,
  fields: Fields,
): Unrolled['pack'] {
  const source = new Source()
  const put = (expression: string, bits: number): void => {
    const code = source.define('code', expression)
    source.add(`carry |= ${code} << held; held += ${bits}`)
    source.add(`if (held >= 32) {
      bytes[at] = carry; bytes[at + 1] = carry >> 8; bytes[at + 2] = carry >> 16; bytes[at + 3] = carry >> 24
      at += 4; held -= 32; carry = ${code} >>> 1 >>> ${bits - 1} - held }`)
  }
  source.add('let at = position / 8 >>> 0, held = position & 7')
  source.add('let carry = held === 0 ? 0 : bytes[at] & (1 << held) - 1')
  for (let first = 0; first < headerBits; first += 32)
    put(isCounted ? `${count}` : `mask[${first / 32}]`, Math.min(headerBits - first, 32))
  let from = 0
  for (const [bit, size] of fields) {
    source.add(`if (${has(bit)}) {`)
    for (let left = size; left > 0; left -= 32) put(`words[${from++}]`, Math.min(left, 32))
    source.add('}')
  }
  source.add('for (; held > 0; held -= 8, carry >>= 8) bytes[at++] = carry')
  return source.build('words, mask, bytes, position')
}

function has(bit: number): string {
  return `mask[${bit >>> 5}] & ${1 << bit}`
}
