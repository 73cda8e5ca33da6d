import { viewOf } from '../../bits/writer.js'
import { Source } from '../world/generated/source.js'
import { wordsFor, type UpdateLayout } from './layout.js'

/**
 * The loops of `cache.ts` and `pack.ts` as straight-line code. Looking up each field's size and place takes those
 * loops longer than the work itself.
 */
export interface Unrolled {
  /**
   * Copies the words that differ, and sets their fields' bits in `changed`. Stops and gives `false` at a field
   * that takes another count of words than before.
   */
  readonly refresh: (view: DataView, words: Int32Array, changed: Int32Array) => boolean
  readonly measure: (words: Int32Array, mask: Int32Array) => number
  readonly pack: (words: Int32Array, mask: Int32Array, bytes: Uint8Array, position: number) => void
  /** For an update of `size` bytes, at most `MAX_STAGED_BYTES`. */
  readonly toBytes: (words: Int32Array, mask: Int32Array, size: number) => Uint8Array<ArrayBuffer>
}

/** A field's place in the mask, and its size in bits unless that varies. */
type Fields = readonly { readonly bit: number; readonly size: number | undefined }[]

export const MAX_STAGED_BYTES = 64

/** Engines stop optimizing very long functions. */
const MAX_UNROLLED_WORDS = 160

export function unroll(layout: UpdateLayout, fields: Fields): Unrolled | false {
  // The code for a field of varying size is as long as that for two words.
  const length = fields.reduce((sum, { size = 64 }) => sum + wordsFor(size), 0)
  return (
    length <= MAX_UNROLLED_WORDS && {
      refresh: refresher(fields),
      measure: measurer(layout, fields),
      pack: packer(layout, fields),
      toBytes: stager(layout, fields),
    }
  )
}

// In all these functions, `from` is the index of the field's first word. It is a constant to the engine as far as
// the first field of varying size.

function refresher(fields: Fields): Unrolled['refresh'] {
  const source = new Source()
  source.add('let from = 0, word, last')
  for (const { bit, size } of fields) {
    const step = `word = view.getInt32(from * 4, true)
      if (word !== words[from]) { words[from] = word; changed[${bit >>> 5}] |= ${1 << bit} }
      from++`
    if (size === undefined) {
      source.add('last = from + (words[from] + 31 >>> 5)')
      source.add('if (last !== from + (view.getInt32(from * 4, true) + 31 >>> 5)) return false')
      source.add(`while (from <= last) { ${step} }`)
    } else for (let left = size; left > 0; left -= 32) source.add(step)
  }
  source.add('return true')
  return source.build('view, words, changed')!
}

function measurer({ headerBits }: UpdateLayout, fields: Fields): Unrolled['measure'] {
  const source = new Source()
  source.add(`let from = 0, size, total = ${headerBits}`)
  for (const { bit, size } of fields) {
    source.add(`size = ${size ?? 'words[from++] >>> 0'}; from += size + 31 >>> 5`)
    source.add(`if (${has(bit)}) total += size`)
  }
  source.add('return total')
  return source.build('words, mask')!
}

function packer(layout: UpdateLayout, fields: Fields): Unrolled['pack'] {
  const source = new Source()
  source.add('let at = position / 8 >>> 0, held = position & 7')
  source.add('let carry = held === 0 ? 0 : bytes[at] & (1 << held) - 1')
  const store =
    'bytes[at] = carry; bytes[at + 1] = carry >> 8; bytes[at + 2] = carry >> 16; bytes[at + 3] = carry >> 24'
  emitUpdate(source, layout, fields, store)
  source.add('for (; held > 0; held -= 8, carry >>= 8) bytes[at++] = carry')
  return source.build('words, mask, bytes, position')!
}

/** Storing whole words through a constant view, and copying them, is quicker than filling a new array. */
function stager(layout: UpdateLayout, fields: Fields): Unrolled['toBytes'] {
  const source = new Source()
  const stage = new Uint8Array(MAX_STAGED_BYTES + 4)
  const store = `${source.constant(viewOf(stage))}.setInt32(at, carry, true)`
  source.add('let at = 0, held = 0, carry = 0')
  emitUpdate(source, layout, fields, store)
  source.add(store)
  const prefixes = source.constant([])
  source.add(`return new Uint8Array(${prefixes}[size] ??= ${source.constant(stage)}.subarray(0, size))`)
  return source.build('words, mask, size')!
}

/** Gathers the header and the fields in `carry`, and runs `store` for each whole word. */
function emitUpdate(source: Source, layout: UpdateLayout, fields: Fields, store: string): void {
  const { isCounted, headerBits } = layout
  // Two shifts, because shifting by 32 would shift by nothing.
  const put = (expression: string, bits: number | string): void =>
    source.add(`code = ${expression}; carry |= code << held; held += ${bits}
      if (held >= 32) { ${store}; at += 4; held -= 32; carry = code >>> 1 >>> ${bits} - 1 - held }`)
  source.add('let from = 0, code, length')
  for (let first = 0; first < headerBits; first += 32)
    put(isCounted ? `${layout.fields.length}` : `mask[${first / 32}]`, Math.min(headerBits - first, 32))
  for (const { bit, size } of fields) {
    source.add(`length = ${size ?? 'words[from++] >>> 0'}`)
    source.add(`if (${has(bit)}) {`)
    if (size === undefined) {
      source.add('for (let done = 0; done < length; done += 32) { const bits = Math.min(length - done, 32)')
      put('words[from + (done >>> 5)]', 'bits')
      source.add('}')
    } else {
      for (let done = 0; done < size; done += 32) put(`words[from + ${done / 32}]`, Math.min(size - done, 32))
    }
    source.add('} from += length + 31 >>> 5')
  }
}

function has(bit: number): string {
  return `mask[${bit >>> 5}] & ${1 << bit}`
}
