import { WRITING } from '../../bits/ambient.js'
import type { WriteCursor } from '../../bits/writer.js'
import { Builder } from '../../compiler/builder.js'
import { ByteSink } from '../../compiler/byte-sink.js'
import { emitIf, emitLoop } from '../../compiler/flow.js'
import {
  add,
  and,
  constant,
  gt,
  item,
  le,
  lowBits,
  method,
  mul,
  ne,
  or,
  shr,
  type Expression,
  type Routine,
} from '../../compiler/form.js'
import { TOO_LARGE } from '../../compiler/routines.js'
import { link } from '../../runtime/choice.js'
import { compiler } from '../../runtime/compiled.js'
import { ScratchMemory } from '../../runtime/direct.js'
import { wordsFor, wordWidths, type UpdateLayout } from './layout.js'

/**
 * The loops of `cache.ts` and `pack.ts` as straight-line code. Looking up each field's size and place takes those
 * loops longer than the work itself.
 */
export interface Unrolled {
  /**
   * Copies the words that differ, and sets their fields' bits in `changed`. Stops and gives 0 at a field
   * that takes another count of words than before.
   */
  readonly refresh: (view: DataView, words: Int32Array, changed: Int32Array) => number
  readonly measure: (words: Int32Array, mask: Int32Array) => number
  /** Packs an update that the writer has room for. It leaves the writer's position alone. */
  readonly pack: Pack
  /** The same, for a writer that has a `view`. */
  readonly packWithView: Pack
  /** Packs an update at the start of `staging`. Gives its size in bytes, or `TOO_LARGE`. */
  readonly stage: (words: Int32Array, mask: Int32Array) => number
}

type Pack = (words: Int32Array, mask: Int32Array, writer: WriteCursor) => void

/** A field's place in the mask, and its size in bits unless that varies. */
export type Fields = readonly { readonly bit: number; readonly size: number | undefined }[]

/** Storing words through a constant view, and copying them, is quicker than filling a new array. */
export const staging = /* @__PURE__ */ new ScratchMemory()

/** Engines stop optimizing very long functions. */
const MAX_UNROLLED_WORDS = 160

/** The code for a field of varying size is about as long as that for so many words. */
const WORDS_FOR_VARIABLE = 4

export function unroll(layout: UpdateLayout, fields: Fields): Unrolled | false {
  const routines = Object.entries(unrolledRoutines(layout, fields) ?? {})
  const functions = routines.map(([name, routine]) => [name, link(routine)])
  return routines.length > 0 && functions.every(([, linked]) => linked) && Object.fromEntries(functions)
}

/** Gives `undefined` if they would be too long. */
export function unrolledRoutines(
  layout: UpdateLayout,
  fields: Fields,
): Record<keyof Unrolled, Routine> | undefined {
  const length = fields.reduce(
    (sum, { size }) => sum + (size === undefined ? WORDS_FOR_VARIABLE : wordsFor(size)),
    0,
  )
  if (length > MAX_UNROLLED_WORDS) return undefined
  return {
    refresh: refreshRoutine(fields),
    measure: measureRoutine(layout, fields),
    pack: packRoutine(layout, fields, false),
    packWithView: packRoutine(layout, fields, true),
    stage: stageRoutine(layout, fields),
  }
}

// In all these functions, `from` is an index into the snapshot's words. It is a constant to the engine as far as
// the first field of varying size.

function refreshRoutine(fields: Fields): Routine {
  const code = new Builder()
  code.add(['let', 'from', 0])
  const fresh = method('view', 'getInt32', mul('from', 4), constant(true))
  const cached = item('words', 'from')
  for (const { bit, size } of fields) {
    const refreshWord = (): void => {
      const word = code.define('word', fresh)
      code.when(ne(word, cached), () => {
        code.assign(cached, word)
        code.assign(item('changed', bit >>> 5), or(item('changed', bit >>> 5), 1 << bit))
      })
      code.increase('from', 1)
    }
    if (size === undefined) {
      code.when(ne(wordCount(cached), wordCount(fresh)), () => code.add(['return', 0]))
      const last = code.define('last', add('from', wordCount(cached)))
      code.add(['while', le('from', last), code.nest(refreshWord)])
    } else wordWidths(size).forEach(refreshWord)
  }
  return code.finish(['view', 'words', 'changed'], 1)
}

function measureRoutine({ headerBits }: UpdateLayout, fields: Fields): Routine {
  const code = new Builder()
  const total = code.variable('total', headerBits)
  eachField(code, fields, (isSent, size) => code.when(isSent, () => code.increase(total, size)))
  return code.finish(['words', 'mask'], total)
}

function packRoutine(layout: UpdateLayout, fields: Fields, hasView: boolean): Routine {
  const sink = new ByteSink({ aligned: false, hasView, bigEndian: false }, compiler)
  sink.checked = true
  putUpdate(sink, layout, fields)
  return sink.code.finish(['words', 'mask', 'cursor'], sink.close())
}

function stageRoutine(layout: UpdateLayout, fields: Fields): Routine {
  const sink = new ByteSink({ aligned: true, hasView: true, bigEndian: false, ambient: WRITING }, compiler)
  const { code } = sink
  const end = staging.bytes.length * 8
  code.add(['const', 'bytes', constant(staging.bytes)])
  code.add(['const', 'view', constant(staging.view)])
  code.add(['const', 'end', end])
  code.add(['let', 'at', 0])
  sink.checked = fields.reduce((bits, { size = Infinity }) => bits + size, layout.headerBits) <= end
  sink.whenFull = ['return', TOO_LARGE]
  putUpdate(sink, layout, fields)
  return code.finish(['words', 'mask'], sink.close())
}

function putUpdate(sink: ByteSink, layout: UpdateLayout, fields: Fields): void {
  wordWidths(layout.headerBits).forEach((bits, index) =>
    sink.put(layout.isCounted ? layout.fields.length : item('mask', index), bits),
  )
  sink.flush()
  eachField(sink.code, fields, (isSent, size) =>
    emitIf(
      sink,
      isSent,
      () => putField(sink, size),
      () => {},
    ),
  )
}

function putField(sink: ByteSink, size: Expression): void {
  const { code } = sink
  if (typeof size === 'number')
    return wordWidths(size).forEach((bits, index) => sink.put(item('words', add('from', index)), bits))
  const next = code.variable('next', 'from')
  const last = code.define('last', add('from', shr(size, 5)))
  emitLoop(sink, gt(last, next), () => {
    sink.put(item('words', next), 32)
    code.increase(next, 1)
  })
  // A sink takes only widths that are known as it compiles, so the last word goes in powers of two.
  for (const bits of [16, 8, 4, 2, 1]) {
    const part = lowBits(shr(item('words', last), and(size, 32 - 2 * bits)), bits)
    emitIf(
      sink,
      and(size, bits),
      () => sink.put(part, bits),
      () => {},
    )
  }
}

/** Emits a walk over the snapshot. During `visit`, `from` is at the first word of the field's bits. */
function eachField(
  code: Builder,
  fields: Fields,
  visit: (isSent: Expression, size: Expression) => void,
): void {
  code.add(['let', 'from', 0])
  for (const field of fields) {
    const size = field.size ?? code.define('size', shr(item('words', 'from'), 0))
    if (field.size === undefined) code.increase('from', 1)
    visit(and(item('mask', field.bit >>> 5), 1 << field.bit), size)
    code.increase('from', wordCount(size))
  }
}

function wordCount(bits: Expression): Expression {
  return shr(add(bits, 31), 5)
}
