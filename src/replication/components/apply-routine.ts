import { assignField } from '../../bits/fields.js'
import type { ReadCursor } from '../../bits/reader.js'
import type { Builder } from '../../compiler/builder.js'
import { ByteSource } from '../../compiler/byte-source.js'
import { emitIf } from '../../compiler/flow.js'
import {
  add,
  allOf,
  and,
  anyOf,
  call,
  cond,
  constant,
  eq,
  item,
  member,
  method,
  ne,
  or,
  shr,
  xor,
  type Expression,
  type Routine,
} from '../../compiler/form.js'
import { buildObject, emitStore } from '../../compiler/kinds/struct.js'
import { lanesOfWords, LaneSource, suitsLanes } from '../../compiler/lanes.js'
import { compiler } from '../../runtime/compiled.js'
import { fixedBitsOf } from '../../schema/measure.js'
import { takeMissing } from '../references/missing.js'
import type { HeldFields, Slots } from './held.js'
import { COUNT_BITS, wordWidths, type LayoutField, type UpdateLayout } from './layout.js'
import { remove, type Fields } from './state.js'

/** What applying an update gives. */
export interface Outcome {
  readonly state: Fields
  readonly update: Fields
  readonly changed: string[]
  readonly missing: number[]
  extra?: unknown
}

/** The parts of a receiver that generated code works on. */
export interface Replica {
  state: Fields | undefined
  readonly into: Fields | undefined
  readonly held: HeldFields | undefined
  /** Goes up as a commit begins. An exception after that is from a setter of `into`, and not from reading. */
  commits: number
}

/**
 * Reads an update, calls `beforeCommit` with the reader at its end, and only then changes the replica, which must
 * have had its first update.
 */
export type ApplyUpdate = (
  reader: ReadCursor,
  replica: Replica,
  beforeCommit: (reader: ReadCursor) => void,
) => Outcome

/** A field in the generated function's variables. */
interface Staged {
  readonly field: LayoutField
  readonly isCarried: Expression
  readonly value: Expression
  /** Emits the keeping of its bits, and gives whether it has changed. */
  readonly keep: () => Expression
}

/** An `ApplyUpdate`. `fields` are those of the state. */
export function applyRoutine(layout: UpdateLayout, fields: readonly LayoutField[], slots: Slots): Routine {
  const source = new ByteSource({ aligned: false, hasView: false, bigEndian: false }, compiler)
  const { code } = source
  const staged = readHeader(source, layout)
    .map((isCarried, bit) => readField(source, layout.fields[bit]!, isCarried, slots))
    .filter(({ field }) => field.presence !== 'filler')
  source.save()
  code.run(['call', 'beforeCommit', 'cursor'])

  code.increase(member('replica', 'commits'), 1)
  code.add(['const', 'kept', member('replica', 'held')])
  code.add(['const', 'words', member('kept', 'words')])
  const changed = listChanges(code, staged)
  const update = buildUpdate(code, staged)
  code.add(['let', 'state', member('replica', 'state')])
  code.when(
    member('replica', 'into'),
    () => staged.forEach((each) => assignInPlace(code, each)),
    () => {
      code.assign('state', buildState(code, fields, staged))
      code.assign(member('replica', 'state'), 'state')
    },
  )
  const outcome = { state: 'state', update, changed, missing: method('kept', 'missingIds') }
  return code.finish(['cursor', 'replica', 'beforeCommit'], ['object', Object.entries(outcome)])
}

/** Gives for each field whether the update has it. */
function readHeader(source: ByteSource, { fields, isCounted, headerBits }: UpdateLayout): Expression[] {
  const { code } = source
  if (isCounted) code.failIf(ne(source.take(COUNT_BITS), fields.length))
  const mask = isCounted ? [] : wordWidths(headerBits).map((bits) => source.take(bits))
  if (!isCounted && headerBits > fields.length) code.failIf(shr(mask.at(-1)!, fields.length % 32))
  source.flush()
  return fields.map((_, bit) => (isCounted ? 1 : and(mask[bit >>> 5]!, 1 << bit)))
}

function readField(source: ByteSource, field: LayoutField, isCarried: Expression, slots: Slots): Staged {
  const { code } = source
  const { node } = field
  const value = code.variable('value')
  const slot = slots.starts[field.index]
  const ifCarried = (read: () => void): void => emitIf(source, isCarried, read, () => {})

  // Plain numbers are taken as the words that their slot holds, and decoded from those.
  if (slot !== undefined && suitsLanes(node, compiler)) {
    const size = fixedBitsOf(node)!
    const widths = wordWidths(size)
    const words = widths.map(() => code.variable('word'))
    ifCarried(() => {
      widths.forEach((bits, index) => code.assign(words[index]!, source.take(bits)))
      code.assign(value, new LaneSource(code, compiler, lanesOfWords(words)).emit(node))
    })
    return { field, isCarried, value, keep: () => keepWords(code, slot, [size + 1, ...words]) }
  }

  const start = code.variable('start')
  const stop = code.variable('stop')
  const missing = code.variable('missing')
  ifCarried(() => {
    code.assign(start, source.position)
    code.assign(member('cursor', 'origin'), start)
    code.assign(value, source.emit(node))
    source.flush()
    code.assign(stop, source.position)
    code.assign(missing, call(takeMissing, member('cursor', 'ambient')))
  })
  return {
    field,
    isCarried,
    value,
    keep: () => method('kept', 'keep', constant(field), 'bytes', start, stop, missing),
  }
}

function keepWords(code: Builder, slot: number, words: readonly Expression[]): Expression {
  const difference = code.define(
    'difference',
    or(...words.map((word, at) => xor(word, item('words', slot + at)))),
  )
  words.forEach((word, at) => code.assign(item('words', slot + at), word))
  return difference
}

/** The changes are counted first, because an array that grows takes longer than all the comparing. */
function listChanges(code: Builder, staged: readonly Staged[]): Expression {
  const flags = staged.map(({ isCarried, keep }) => {
    const flag = code.variable('isChanged')
    code.when(isCarried, () => code.assign(flag, cond(keep(), 1, 0)))
    return flag
  })
  const changed = code.define('changed', ['new', constant(Array), add(0, ...flags)])
  const count = code.variable('count')
  staged.forEach(({ field }, index) =>
    code.when(flags[index]!, () => {
      code.assign(item(changed, count), constant(field.key))
      code.increase(count, 1)
    }),
  )
  return changed
}

function buildUpdate(code: Builder, staged: readonly Staged[]): Expression {
  const update = code.variable('update')
  code.when(
    allOf(1, ...staged.map(({ isCarried }) => isCarried)),
    () => code.assign(update, ['object', staged.map(({ field, value }) => [field.key, value])]),
    () => {
      code.assign(update, ['object', []])
      for (const { field, isCarried, value } of staged)
        code.when(isCarried, () => emitStore(code, update, field.key, value))
    },
  )
  return update
}

function assignInPlace(code: Builder, { field: { key, presence }, isCarried, value }: Staged): void {
  code.when(isCarried, () =>
    code.when(
      presence === 'optional' ? eq(value, constant(undefined)) : 0,
      () => code.run(call(remove, 'state', constant(key))),
      () => emitStore(code, 'state', key, value, assignField),
    ),
  )
}

/** What `merged` gives, as an object literal. */
function buildState(code: Builder, fields: readonly LayoutField[], staged: readonly Staged[]): Expression {
  const entries = fields.map((field) => {
    const { key, presence, target } = field
    const { isCarried = 0, value = 0 } = staged.find((each) => each.field === field) ?? {}
    const wasThere = call(Object.hasOwn, 'state', constant(key))
    // A state that lacks a field named `valueOf` inherits one.
    const old = cond(key in Object.prototype ? wasThere : 1, member('state', key), constant(undefined))
    return {
      key,
      presence: target === 'all' ? presence : 'optional',
      value: code.define('field', cond(isCarried, value, old)),
      // A field with a target may be absent, or there with `undefined` as its value.
      keepsUndefined: target !== 'all' && presence === 'required' && anyOf(isCarried, wasThere),
    }
  })
  const state = buildObject(code, entries)
  for (const { key, value, keepsUndefined } of entries) {
    if (keepsUndefined)
      code.when(allOf(eq(value, constant(undefined)), keepsUndefined), () =>
        emitStore(code, state, key, value),
      )
  }
  return state
}
