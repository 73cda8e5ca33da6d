import { CodecError, type IssueCode } from '../index.js'

/** Fails with the given code. For functions that have no reader or writer, such as those of `imap`. */
export function refuse(code: IssueCode, message: string): never {
  throw new CodecError({ code, message, path: [], bitOffset: 0 })
}

export function wrongType(expected: string, value: unknown): never {
  const isPrintable = typeof value === 'number' || value === null || value === undefined
  return refuse(
    'wrong_type',
    `expected ${expected}, got ${isPrintable ? value : `a value of type ${typeof value}`}`,
  )
}

/** NaN is refused, since no code of a quantized format stands for it. */
export function checkNumber(value: unknown): number {
  if (typeof value !== 'number') return wrongType('a number', value)
  return Number.isNaN(value) ? refuse('out_of_range', 'NaN has no code') : value
}

export function checkInteger(value: unknown, min: number, max: number): number {
  if (typeof value !== 'number' || !Number.isInteger(value)) return wrongType('an integer', value)
  return value >= min && value <= max ? value : refuse('out_of_range', `${value} is outside ${min} to ${max}`)
}

export function checkObject<T>(value: T): T {
  return typeof value === 'object' && value !== null ? value : wrongType('an object', value)
}

/** Reads and checks one component of a vector. An issue has the component's key as its path. */
export function componentOf<Key extends string>(vector: { readonly [K in Key]: number }, key: Key): number {
  const value = checkObject(vector)[key]
  if (typeof value === 'number' && Number.isFinite(value)) return value
  return typeof value === 'number'
    ? refuseAt(key, 'out_of_range', `${value} is not finite`)
    : refuseAt(key, 'wrong_type', `expected a number, got a value of type ${typeof value}`)
}

export function refuseAt(key: string, code: IssueCode, reason: string): never {
  throw new CodecError({ code, message: `${key}: ${reason}`, path: [key], bitOffset: 0 })
}

/** Refuses an invalid definition, naming the function that was given it. */
export function demand(condition: boolean, caller: string, problem: string): asserts condition {
  if (!condition) throw new TypeError(`${caller}: ${problem}`)
}

/** Refuses an options object in `extra`, the argument after a function's last. An index from `Array.map` is allowed. */
export function noOptions(caller: string, extra: unknown): void {
  if (typeof extra === 'object')
    for (const name in extra) demand(false, caller, `takes no options, got ${name}`)
}
