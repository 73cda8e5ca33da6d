import { Builder } from '../../../compiler/builder.js'
import {
  add,
  and,
  anyOf,
  call,
  cond,
  eq,
  gt,
  item,
  lowBits,
  member,
  method,
  ne,
  or,
  sar,
  shl,
  shr,
  sub,
  xor,
  type Expression,
  type Routine,
} from '../../../compiler/form.js'
import type { PlacedLane } from '../rows/lane.js'
import type { Groups } from './groups.js'
import {
  CHANGES,
  codesOf,
  ESCAPE,
  putSymbol,
  RAW,
  RESTING_MASK,
  STEADY,
  STILL,
  tableOf,
  WINDOWS,
} from './symbols.js'

// Generated code for the common deltas, in which no resting group changed. The reader also leaves out those with a raw
// group or a changed tag. For any other delta the code gives up, and `residuals.ts` takes over. That module defines the
// bits. Noisy motion makes a lane's class unpredictable, so this code selects with masks of −1 or 0 and avoids branches.

const PARAMETERS = ['cursor', 'cells', 'row', 'from']
/** What a routine gives for an unusual delta. It may have moved the cursor. */
export const GAVE_UP = -2
/** What a routine gives when it has coded the whole delta. */
export const DONE = -1
/** A step of a lane no wider than this, times any pace, fits in 32 bits. */
const NARROW_BITS = 17

/** The prediction for one lane, and how its residual is coded. */
interface Forecast {
  readonly guess: Expression
  readonly kind: Expression
  readonly shift: Expression
  /** −1 to negate the residual. */
  readonly flip: Expression
}

/** If tags changed, the routine gives the number of resting groups, and leaves the list of changes to its caller. */
export function writeRoutine(groups: Groups, tags: readonly PlacedLane[]): Routine {
  const code = new Builder()
  const forecast = forecaster(code)
  const changeOf = ({ index }: PlacedLane): Expression => xor(cellOf('row', index), cellOf('base', index))
  const tagChanges = code.define('tagChanges', or(0, ...tags.map(changeOf)))
  const unannounced = code.variable('unannounced', tagChanges)
  const changes = code.variable('changes', tagChanges)
  const restingCount = code.variable('restingCount')
  for (const { lanes, bits } of membersOf(groups)) {
    const forecasts = lanes.map(forecast)
    const context = contextOf(code, forecasts)
    const changed = code.define('changed', or(0, ...lanes.map(changeOf)))
    code.when(
      eq(and(context, RESTING_MASK), 0),
      () => {
        giveUpIf(code, ne(changed, 0))
        code.increase(restingCount, 1)
      },
      () => {
        const codes = code.define('codes', call(codesOf, context))
        code.when(ne(unannounced, 0), () => {
          code.run(call(putSymbol, 'cursor', codes, CHANGES))
          code.assign(unannounced, 0)
        })
        writeGroup(code, lanes, bits, forecasts, codes)
        code.assign(changes, or(changes, changed))
      },
    )
  }
  giveUpIf(code, eq(changes, 0), ne(unannounced, 0))
  return code.finish(PARAMETERS, cond(eq(tagChanges, 0), DONE, restingCount))
}

/** Emits a moving group's symbol and tails, or its raw lanes if those are shorter. `bits` is the sum of their widths. */
function writeGroup(
  code: Builder,
  lanes: readonly PlacedLane[],
  bits: number,
  forecasts: readonly Forecast[],
  codes: Expression,
): void {
  const put = (value: Expression, count: Expression): void => code.run(method('cursor', 'put', value, count))
  const residuals = lanes.map((lane, place) => residualOf(code, lane, forecasts[place]!))
  const symbol = code.define('symbol', or(0, ...residuals.map(({ digit }, place) => shl(digit, 2 * place))))
  const entry = code.define('entry', item(codes, symbol))
  let joined: Expression = sar(entry, 4)
  let total: Expression = and(entry, 15)
  for (const { tail, length } of residuals) {
    joined = code.define('joined', or(joined, shl(tail, total)))
    total = code.define('total', int(add(total, length)))
  }
  const isRaw = code.define('isRaw', gt(total, add(bits, and(item(codes, RAW), 15))))
  const putRaw = (): void => {
    giveUpIf(code, eq(total, and(entry, 15)))
    code.run(call(putSymbol, 'cursor', codes, RAW))
    for (const lane of lanes) put(cellOf('row', lane.index), lane.bits)
  }
  const putByLane = (): void => {
    giveUpIf(code, ...residuals.map(({ length }) => gt(length, 32)))
    code.run(call(putSymbol, 'cursor', codes, symbol))
    for (const { tail, length } of residuals) put(tail, length)
  }
  code.when(
    anyOf(isRaw, gt(total, 32)),
    () => code.when(isRaw, putRaw, putByLane),
    () => put(joined, total),
  )
}

export function readRoutine(groups: Groups, tags: readonly PlacedLane[]): Routine {
  const code = new Builder()
  const forecast = forecaster(code)
  const words = code.define('words', member('cursor', 'words'))
  const position = code.variable('position', member('cursor', 'position'))
  const window = (): Expression => {
    const index = code.define('index', shr(position, 5))
    const high = shl(shl(item(words, add(index, 1)), 1), xor(position, 31))
    return code.define('window', or(shr(item(words, index), position), high))
  }
  for (const { lanes } of membersOf(groups)) {
    const forecasts = lanes.map(forecast)
    const context = contextOf(code, forecasts)
    const store = ({ index, bits }: PlacedLane, value: Expression): void =>
      code.assign(cellOf('row', index), lowBits(value, bits))
    code.when(
      eq(and(context, RESTING_MASK), 0),
      () => lanes.forEach((lane, place) => store(lane, forecasts[place]!.guess)),
      () => {
        const entry = code.define('entry', item(call(tableOf, context), and(window(), WINDOWS - 1)))
        giveUpIf(code, gt(sar(entry, 4), RAW - 1))
        code.assign(position, int(add(position, and(entry, 15))))
        lanes.forEach((lane, place) => {
          const { guess, shift, flip } = forecasts[place]!
          const bits = window()
          const digit = code.define('digit', and(sar(entry, 4 + 2 * place), 3))
          const escapes = code.define('escapes', sar(sub(ESCAPE - 1, digit), 31))
          const rest = code.define('rest', int(shr(bits, shift)))
          // An Exp-Golomb code of order 1 has as many bits after its zeros and its one as up to them.
          const width = code.define(
            'width',
            and(sub(32, call(Math.clz32, and(rest, negated(rest)))), escapes),
          )
          const length = code.define('length', int(add(shift, shl(width, 1))))
          giveUpIf(code, gt(length, 30), ne(and(escapes, sar(sub(width, 1), 31)), 0))
          const extra = and(add(shl(1, width), -2, and(sar(rest, width), maskOf(width))), escapes)
          const rank = code.define('rank', int(add(digit, extra)))
          const high = negated(xor(shr(rank, 1), negated(and(rank, 1))))
          const centred = sub(or(shl(high, shift), and(bits, maskOf(shift))), sar(shl(1, shift), 1))
          store(lane, sub(add(guess, xor(centred, flip)), flip))
          code.assign(position, int(add(position, length)))
        })
        giveUpIf(code, gt(position, member('cursor', 'end')))
      },
    )
  }
  giveUpIf(code, eq(position, member('cursor', 'position')))
  for (const { index } of tags) code.assign(cellOf('row', index), cellOf('base', index))
  code.assign(member('cursor', 'position'), position)
  return code.finish(PARAMETERS, DONE)
}

function membersOf({ lanes, bits, layout }: Groups): { lanes: PlacedLane[]; bits: number }[] {
  const lasts = lanes.map((_, at) => at).filter((at) => (layout[at]! & 128) !== 0)
  return lasts.map((last, at) => ({
    lanes: lanes.slice((lasts[at - 1] ?? -1) + 1, last + 1),
    bits: bits[last]!,
  }))
}

function forecaster(code: Builder): (lane: PlacedLane) => Forecast {
  for (const name of ['base', 'prior', 'earlier', 'pace', 'priorPace', 'errorGain'])
    code.add(['const', name, int(member('from', name))])
  const lacksEarlier = code.define('lacksEarlier', cond(eq('priorPace', 0), -1, 0))
  return ({ index, bits }) => {
    const held = code.define('held', cellOf('base', index))
    const before = code.define('before', cellOf('prior', index))
    const step = code.define('step', wrapped(sub(held, before), bits))
    const priorStep = code.define('priorStep', wrapped(sub(before, cellOf('earlier', index)), bits))
    const guess = code.variable('guess', held)
    const kind = code.variable('kind', STILL)
    const shift = code.variable('shift')
    const flip = code.variable('flip')
    // A lane that is still mostly stays so, which makes this branch worth having.
    code.when(ne(or(step, priorStep), 0), () => {
      const isNarrow = bits <= NARROW_BITS
      const error = code.define('error', int(sub(step, scaled(priorStep, 'priorPace', 128, isNarrow))))
      code.assign(flip, sar(error, 31))
      const size = code.define('size', int(sub(xor(error, flip), flip)))
      const moves = code.define('moves', isNonZero(step))
      const predicts = code.define('predicts', and(moves, or(isNonZero(priorStep), lacksEarlier)))
      const length = code.define('length', sub(32, call(Math.clz32, scaled(size, 'errorGain', 0, false))))
      const level = code.define('level', and(least(length, bits - 1), predicts))
      // Otherwise it has stopped (2) or jumped (3).
      code.assign(
        kind,
        or(and(add(STEADY, least(level, 3)), predicts), and(sub(2, moves), xor(predicts, -1))),
      )
      code.assign(shift, int(add(level, sar(negated(level), 31))))
      code.assign(guess, int(add(held, and(scaled(step, 'pace', 128, isNarrow), predicts))))
    })
    return { guess, kind, shift, flip }
  }
}

/** A lane's digit of the symbol, and the bits that follow the symbol for it. */
function residualOf(
  code: Builder,
  { index, bits }: PlacedLane,
  { guess, shift, flip }: Forecast,
): Record<'digit' | 'tail' | 'length', Expression> {
  const flipped = int(sub(xor(sub(cellOf('row', index), guess), flip), flip))
  const centred = code.define('centred', wrapped(add(flipped, sar(shl(1, shift), 1)), bits))
  const high = code.define('high', negated(sar(centred, shift)))
  const rank = code.define('rank', xor(shl(high, 1), sar(high, 31)))
  if (bits > 29) giveUpIf(code, ne(shr(rank, 29), 0))
  const escapes = code.define('escapes', sar(sub(ESCAPE - 1, rank), 31))
  const width = code.define('width', and(sub(31, call(Math.clz32, sub(rank, 1))), escapes))
  const golomb = shl(or(shl(xor(sub(rank, 1), shl(1, width)), 1), 1), add(width, shift, -1))
  return {
    digit: and(or(rank, escapes), 3),
    tail: code.define('tail', or(and(centred, maskOf(shift)), and(golomb, escapes))),
    length: code.define('length', int(add(shift, shl(width, 1)))),
  }
}

function contextOf(code: Builder, forecasts: readonly Forecast[]): Expression {
  return code.define('context', or(0, ...forecasts.map(({ kind }, place) => shl(kind, 3 * place))))
}

function giveUpIf(code: Builder, ...conditions: Expression[]): void {
  code.when(anyOf(...conditions), () => code.add(['return', GAVE_UP]))
}

const int = (value: Expression): Expression => or(value, 0)
const negated = (value: Expression): Expression => int(sub(0, value))
const cellOf = (row: string, index: number): Expression => item('cells', int(add(row, index)))
const maskOf = (bits: Expression): Expression => xor(shl(-1, bits), -1)
const wrapped = (value: Expression, bits: number): Expression => sar(shl(value, 32 - bits), 32 - bits)
const isNonZero = (value: Expression): Expression => sar(or(value, negated(value)), 31)

function least(value: Expression, limit: number): Expression {
  return int(add(limit, and(sub(value, limit), sar(sub(value, limit), 31))))
}

function scaled(value: Expression, factor: string, rounding: number, isNarrow: boolean): Expression {
  if (isNarrow) return sar(add(call(Math.imul, value, factor), rounding), 8)
  const low = sar(add(call(Math.imul, and(value, 255), factor), rounding), 8)
  return int(add(call(Math.imul, sar(value, 8), factor), low))
}
