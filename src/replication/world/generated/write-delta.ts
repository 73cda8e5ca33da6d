import type { Block } from '../wire/blocks.js'
import type { Lanes } from '../wire/lanes.js'
import type { Audience, FieldLayout } from '../wire/layout.js'
import { MAX_RAW_BITS, ORDER_BIAS } from '../wire/residuals.js'
import type { WordWriter } from '../../../bits/word-writer.js'
import { guessed, laneOrder, lanesOf, wrapped } from './shared.js'
import { Source } from './source.js'

interface Codes {
  readonly lanes: Lanes
  readonly blocks: readonly (Block | undefined)[]
}

export type WriteDelta = (out: WordWriter, target: Codes, base: Codes, prior: Codes, pace: number) => void

/** `writeDelta` for one audience, unrolled, with the writer's state in local variables. */
export function generateWriteDelta({ tracked, widths }: Audience): WriteDelta | undefined {
  const source = new Source()
  // No code is longer than three words.
  const load = `out.reserve(${3 * (widths.length + tracked.length + 1)}); words = out.words; at = out.position >>> 5
    used = out.position & 31; word = words[at] & ~(-1 << used)`
  const save = 'words[at] = word; out.position = at * 32 + used'
  const put = (code: string, count: string | number): string =>
    `word |= ${code} << used; used += ${count}
    if (used >= 32) { words[at++] = word; used -= 32; word = ${code} >>> ${count} - used }`
  // The width alone picks the way, since the engine would recompile whenever a slow path was first taken.
  function putGolomb(valueBits: number): string {
    if (valueBits > 30) return `${save}; out.putGolomb(value >>> 0, order); ${load}`
    const split =
      'value += 1 << order; width = 31 - Math.clz32(value); value ^= 1 << width; zeros = width - order'
    if (valueBits > 15)
      return `${split}; code = 1 << zeros++; ${put('code', 'zeros')}; ${put('value', 'width')}`
    return `${split}; code = (value << 1 | 1) << zeros; width += zeros + 1; ${put('code', 'width')}`
  }

  function measure(field: FieldLayout): void {
    const { index, isLaned, bits } = field
    const lanes = lanesOf(field)
    for (const lane of lanes) source.add(`const t${lane} = t[${lane}] | 0, b${lane} = b[${lane}] | 0`)
    const differs = isLaned
      ? lanes.map((lane) => `t${lane} !== b${lane}`).join(' || ') || 'false'
      : `target.blocks[${index}] !== base.blocks[${index}]`
    source.add(`const changed${index} = ${differs}`)
    if (bits <= MAX_RAW_BITS) return
    source.add(
      `let ${lanes.map((lane) => `near${lane} = 0, far${lane} = 0`)}, nearBits${index} = 0, farBits${index} = 0`,
    )
    source.add(`if (changed${index}) {`)
    for (const lane of lanes) {
      const width = widths[lane]!
      const guesses = { near: `b${lane}`, far: guessed(`b${lane}`, `p[${lane}]`, width) }
      for (const [name, guess] of Object.entries(guesses)) {
        source.add(
          `value = ${wrapped(`t${lane} - ${guess}`, width)}; ${name}${lane} = value << 1 ^ value >> 31`,
        )
        source.add(`${name}Bits${index} += 32 - Math.clz32(${name}${lane})`)
      }
    }
    source.add(`saving += nearBits${index} - farBits${index} }`)
  }

  function write(field: FieldLayout): void {
    const { index, isLaned, bits, codec } = field
    const lanes = lanesOf(field)
    source.add(`code = changed${index} ? 1 : 0; ${put('code', 1)}; if (changed${index}) {`)
    if (!isLaned) {
      source.add(
        `${save}; ${source.constant(codec)}.writeChange(out, base.blocks[${index}], target.blocks[${index}]); ${load}`,
      )
    } else if (bits <= MAX_RAW_BITS) for (const lane of lanes) source.add(put(`t${lane}`, widths[lane]!))
    else {
      const mean = `(isPredicted ? farBits${index} : nearBits${index}) / ${lanes.length}`
      source.add(`const fieldOrder = Math.max((${mean} + ${ORDER_BIAS} | 0) - 1, 0)`)
      source.add(`value = fieldOrder; order = 0; ${putGolomb(5)}`)
      for (const lane of lanes) {
        source.add(`value = isPredicted ? far${lane} : near${lane}; order = ${laneOrder(widths[lane]!)}`)
        source.add(putGolomb(widths[lane]!))
      }
    }
    source.add('}')
  }

  source.add('const t = target.lanes, b = base.lanes, p = prior.lanes')
  source.add(
    'let words, at = 0, used = 0, word = 0, code = 0, width = 0, zeros = 0, value = 0, order = 0, saving = 0',
  )
  tracked.forEach(measure)
  source.add(`const isPredicted = pace > 0 && saving >= 0; ${load}`)
  // The two kinds' codes happen to equal their lengths.
  source.add(`code = isPredicted ? 1 : 2; ${put('code', 'code')}`)
  tracked.forEach(write)
  source.add(save)
  return source.build('out, target, base, prior, pace')
}
