import type { BitReader } from '../../../runtime/bit-reader.js'
import type { Lanes } from '../wire/lanes.js'
import type { Audience } from '../wire/layout.js'
import { MAX_ORDER, MAX_RAW_BITS } from '../wire/residuals.js'
import { guessed, laneOrder, lanesOf } from './shared.js'
import { maskOf, Source } from './source.js'

/** Gives the new lanes, and leaves the new values in `into`, which holds the baseline's. Never says why it fails. */
export type ReadDelta = (
  reader: BitReader,
  base: Lanes,
  prior: Lanes,
  pace: number,
  into: { values: readonly unknown[] },
) => Lanes | undefined

/**
 * The fields of `readDelta` for one audience, unrolled. It has no slow paths, because the engine would
 * recompile it whenever one was first taken. It gives nothing instead for the few codes that it cannot read.
 */
export function generateReadDelta({ tracked, widths }: Audience): ReadDelta | undefined {
  const source = new Source()
  const window = '(words[position >>> 5] >>> position | words[(position >>> 5) + 1] << 1 << ~position)'
  const golomb = (order: string): string => `order = ${order}; value = ${window}
    width = 31 - Math.clz32(value & 0 - value); position = position + width + 1 | 0; width += order
    if (value === 0 || width > 31) return
    value = (1 << width) - (1 << order) + (${window} & ~(-1 << width)) | 0; position = position + width | 0`

  source.add(`const words = ${source.constant(wordsOf)}(reader)`)
  source.add('let position = reader.position | 0, width = 0, order = 0, value = 0')
  widths.forEach((_, lane) => source.add(`let lane${lane} = base[${lane}] | 0`))
  for (const field of tracked) {
    const { index, isLaned, bits, codec } = field
    source.add('if (words[position >>> 5] >> position++ & 1) {')
    if (!isLaned) {
      source.add('const values = into.values = into.values.slice(); reader.position = position')
      source.add(`values[${index}] = ${source.constant(codec)}.readChange(reader, values[${index}])`)
      source.add('position = reader.position | 0')
    } else if (bits <= MAX_RAW_BITS) {
      for (const lane of lanesOf(field)) {
        source.add(`lane${lane} = ${window} & ${maskOf(widths[lane]!)}; position += ${widths[lane]}`)
      }
    } else {
      source.add(`${golomb('0')}; const fieldOrder = value`)
      source.failIf(`fieldOrder < 0 || fieldOrder > ${MAX_ORDER}`)
      for (const lane of lanesOf(field)) {
        const width = widths[lane]!
        source.add(golomb(laneOrder(width)))
        const guess = guessed(`lane${lane}`, `prior[${lane}]`, width)
        source.add(`lane${lane} = ${guess} + (value >>> 1 ^ value << 31 >> 31) & ${maskOf(width)}`)
      }
    }
    source.add('}')
  }
  source.failIf('position > reader.end')
  source.add(`reader.position = position; return [${Array.from(widths, (_, lane) => `lane${lane}`)}]`)
  return source.build('reader, base, prior, pace, into')
}

let copied: BitReader | undefined
let copy: Int32Array | undefined

/** A reader's input as words, with room to look past its end. What lies there only ever leads to a failure. */
function wordsOf(reader: BitReader): Int32Array {
  if (reader === copied) return copy!
  const length = (reader.bytes.length >> 2) + 3
  if (!copy || copy.length < length) copy = new Int32Array(length * 2)
  new Uint8Array(copy.buffer).set(reader.bytes)
  copied = reader
  return copy
}
