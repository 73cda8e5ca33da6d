import { CodecError, type CodecIssue, type IssueCode, type Path } from './issue.js'

/**
 * An issue on its way up to the caller, collecting its path. It is not an `Error`, because capturing a
 * stack would cost more than decoding most packets.
 */
export class Fault {
  /** Identifies a fault from any installed copy of the library, which `instanceof` would not. */
  readonly isBitloomFault = true
  /** It was made from an exception, and not by a check that refused a value. */
  isException = false

  constructor(
    readonly code: IssueCode,
    readonly reason: string,
    public bitOffset: number | undefined = undefined,
    public path: (string | number)[] = [],
  ) {}
}

export function fail(code: IssueCode, reason: string, bitOffset?: number): never {
  throw new Fault(code, reason, bitOffset)
}

export function wrongType(expected: string, value: unknown): never {
  fail('wrong_type', `expected ${expected}, got ${show(value)}`)
}

/** Turns anything thrown, a user's exception included, into a fault that has an offset. */
export function toFault(thrown: unknown, bitOffset?: number): Fault {
  const fault = isFault(thrown) ? thrown : Object.assign(convert(thrown), { isException: true })
  fault.bitOffset ??= bitOffset
  return fault
}

export function isFault(thrown: unknown): thrown is Fault {
  return (thrown as Fault | undefined)?.isBitloomFault === true
}

export function isCodecError(thrown: unknown): thrown is CodecError {
  return isError(thrown) && thrown.name === 'CodecError' && Array.isArray((thrown as CodecError).path)
}

function isError(thrown: unknown): thrown is Error {
  return thrown instanceof Error || ['Error', 'DOMException'].includes(tagOf(thrown))
}

function convert(thrown: unknown): Fault {
  if (isCodecError(thrown)) {
    return new Fault(thrown.code, reasonOf(thrown), undefined, [...thrown.path])
  }
  if (!isError(thrown)) {
    return new Fault('invalid_value', typeof thrown === 'string' ? thrown : show(thrown))
  }
  // No regular expression here or below: compiling one on an exhausted stack aborts V8.
  const message = String(thrown.message)
  const stackOverflow = message.includes('call stack size') || message.includes('too much recursion')
  return new Fault(stackOverflow ? 'limit_exceeded' : 'invalid_value', message)
}

/** Adds `key` to the front of the fault's path. */
export function within(thrown: unknown, key: string | number, bitOffset?: number): Fault {
  const fault = toFault(thrown, bitOffset)
  fault.path.unshift(key)
  return fault
}

/** `start` is where the message begins in its buffer, in bits. */
export function toIssue(thrown: unknown, start = 0): CodecIssue {
  const { code, path, reason, bitOffset = start } = toFault(thrown)
  return { code, path, bitOffset: bitOffset - start, message: prefixOf(path) + reason }
}

export function toError(thrown: unknown, start?: number): CodecError {
  return new CodecError(toIssue(thrown, start))
}

/** An issue's message without the path in front. */
export function reasonOf({ path, message }: CodecIssue): string {
  const prefix = prefixOf(path)
  return message.startsWith(prefix) ? message.slice(prefix.length) : message
}

export function prefixOf(path: Path): string {
  if (path.length > 32) return `${formatPath(path.slice(0, 8))} … ${formatPath(path.slice(-8))}: `
  return path.length === 0 ? '' : `${formatPath(path)}: `
}

export function formatPath(path: Path): string {
  const step = (key: string | number, index: number): string => {
    if (typeof key === 'number' || !isIdentifier(key)) return `[${show(key)}]`
    return index === 0 ? key : `.${key}`
  }
  return path.map(step).join('')
}

function isIdentifier(key: string): boolean {
  const isWordCharacter = (char: string): boolean =>
    char.toLowerCase() !== char.toUpperCase() || '_$0123456789'.includes(char)
  return key.length <= 64 && Number.isNaN(Number(key[0] ?? 0)) && [...key].every(isWordCharacter)
}

/** A short, single-line form of any value, for messages. */
export function show(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(value.length > 64 ? `${value.slice(0, 64)}…` : value)
  if (typeof value === 'bigint') return `${value}n`
  if (typeof value === 'function') return 'a function'
  if (typeof value !== 'object' || value === null) return String(value)
  const name = tagOf(value)
  return name === 'Array' || name === 'Object'
    ? `an ${name.toLowerCase()}`
    : `${'AEIO'.includes(name[0]!) ? 'an' : 'a'} ${name}`
}

/**
 * The name of a value's built-in class. Unlike `instanceof`, it also holds for a value from another realm: an iframe,
 * a `vm` context, or Node itself as seen from a test under Jest.
 */
export function tagOf(value: unknown): string {
  return Object.prototype.toString.call(value).slice(8, -1)
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`
}

/** Throws for an invalid definition or argument, naming the function that received it. */
export function demand(condition: unknown, caller: string, problem: string): asserts condition {
  if (!condition) throw new TypeError(`${caller}: ${problem}`)
}

export function demandInteger(
  caller: string,
  name: string,
  value: number,
  min: number,
  max = Infinity,
): void {
  if (Number.isSafeInteger(value) && value >= min && value <= max) return
  const range = max < Infinity ? ` from ${min} to ${max}` : min > -Infinity ? ` of at least ${min}` : ''
  demand(false, caller, `${name} must be an integer${range}, got ${show(value)}`)
}

/** Refuses a bare setting, as in `bytes(16)`, which would silently give the default layout. */
export function demandOptions<O>(options: O, caller: string): O {
  const isPlain = typeof options === 'object' && options !== null && !('decodeOrThrow' in options)
  demand(isPlain, caller, `expected an object of options, got ${show(options)}`)
  return options
}

export function demandOneOf(caller: string, name: string, value: unknown, allowed: readonly string[]): void {
  if (!allowed.includes(value as string))
    demand(false, caller, `${name} is ${listed(allowed)}, not ${show(value)}`)
}

/** Such as `1, 2 or 3`, cut short if there are many. */
export function listed(values: readonly unknown[]): string {
  const shown = values.slice(0, 12).map(show)
  const last = values.length > 12 ? `${values.length - 12} more` : shown.pop()!
  return shown.length === 0 ? last : `${shown.join(', ')} or ${last}`
}
