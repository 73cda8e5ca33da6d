import { isUtf8 } from 'node:buffer'
import { whyInexact } from './numbers.js'

/** JSON that cannot be read. It collects its path on the way up. */
export class Mistake {
  readonly path: (string | number)[] = []

  constructor(
    readonly reason: string,
    /** In bytes. */
    readonly offset: number,
  ) {}
}

export const CURLY_QUOTES = 'JSON takes straight double quotes ("), not curly quotes'

const code = (char: string): number => char.charCodeAt(0)

export const QUOTE = code('"')
export const COMMA = code(',')
export const COLON = code(':')
export const OPEN_LIST = code('[')
export const CLOSE_LIST = code(']')
export const OPEN_OBJECT = code('{')
export const CLOSE_OBJECT = code('}')
export const MINUS = code('-')
export const LF = code('\n')
export const CR = code('\r')
const TAB = code('\t')
const SPACE = code(' ')
const BACKSLASH = code('\\')
const ZERO = code('0')
/** What `peek` gives at the end of the text. */
export const END = -1

/** The bytes of a number or a word such as `true`, with those that people add by mistake. */
const IN_WORD = Uint8Array.from({ length: 256 }, (_, byte) =>
  Number(/[\w.+$-]/.test(String.fromCharCode(byte))),
)
const NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$/
const ESCAPE = /^\\(["\\/bfnrt]|u[\da-fA-F]{4})/
/** Any integer of this many digits is a double. */
const EXACT_DIGITS = 15
const RECENT_STRINGS = 4096
const MAX_RECENT_LENGTH = 64

export function isDigit(byte: number): boolean {
  return byte >= ZERO && byte <= ZERO + 9
}

/** Reads the tokens of JSON straight from its UTF-8, which may be longer than a string can be. */
export class Scanner {
  /** The offset of the next byte. */
  at = 0
  /** Short strings by their hash. Keys and type names repeat endlessly, and sharing them saves time and memory. */
  private readonly recent: string[] = Array<string>(RECENT_STRINGS).fill('')

  constructor(readonly bytes: Buffer) {}

  /** Passes over white space, and gives the byte after it. */
  peek(): number {
    const { bytes } = this
    for (let { at } = this; at < bytes.length; at++) {
      const byte = bytes[at]!
      if (byte === SPACE || byte === LF || byte === CR || byte === TAB) continue
      this.at = at
      return byte
    }
    this.at = bytes.length
    return END
  }

  /** Passes over the byte, if it is next. */
  take(byte: number): boolean {
    if (this.peek() !== byte) return false
    this.at++
    return true
  }

  /** The number or word that starts here, which may be empty. */
  word(): string {
    const start = this.at
    while (IN_WORD[this.bytes[this.at]!]) this.at++
    return this.bytes.toString('latin1', start, this.at)
  }

  /** `undefined` if it is not written as JSON's numbers are. */
  number(): number | undefined {
    const { bytes, at: start } = this
    const first = bytes[start] === MINUS ? start + 1 : start
    let [at, whole] = [first, 0]
    while (isDigit(bytes[at]!)) whole = whole * 10 + (bytes[at++]! - ZERO)
    const digits = at - first
    if (
      digits > 0 &&
      digits <= EXACT_DIGITS &&
      !IN_WORD[bytes[at]!] &&
      (digits === 1 || bytes[first] !== ZERO)
    ) {
      this.at = at
      return first === start ? whole : -whole
    }
    const text = this.word()
    if (!NUMBER.test(text)) return undefined
    const value = Number(text)
    const problem = whyInexact(text, value)
    if (problem) throw new Mistake(problem, start)
    return value
  }

  string(): string {
    const { bytes } = this
    const start = this.at + 1
    let [at, hash, isAscii, hasEscapes] = [start, 0, true, false]
    for (let byte = bytes[at]; byte !== QUOTE; byte = bytes[++at]) {
      if (byte === undefined || byte < SPACE) throw this.unfinishedString(at)
      if (byte === BACKSLASH) {
        if (!ESCAPE.test(bytes.toString('latin1', at, at + 6)))
          throw new Mistake('this backslash starts no escape that JSON has: for a backslash, write two', at)
        hasEscapes = true
        at++
      }
      if (byte > 0x7f) isAscii = false
      hash = (Math.imul(hash, 31) + byte) | 0
    }
    this.at = at + 1
    if (!isAscii) this.checkUtf8(start, at)
    if (hasEscapes) return JSON.parse(bytes.toString('utf8', start - 1, at + 1)) as string
    if (!isAscii || at - start > MAX_RECENT_LENGTH) return bytes.toString('utf8', start, at)
    const slot = hash & (RECENT_STRINGS - 1)
    if (!this.spells(this.recent[slot]!, start, at)) this.recent[slot] = bytes.toString('latin1', start, at)
    return this.recent[slot]!
  }

  /** Passes over a value, in text that is known to be valid. */
  skipValue(): void {
    let depth = 0
    do {
      const byte = this.peek()
      if (byte === QUOTE) this.string()
      else if (IN_WORD[byte]) while (IN_WORD[this.bytes[this.at]!]) this.at++
      else this.at++
      if (byte === OPEN_LIST || byte === OPEN_OBJECT) depth++
      if (byte === CLOSE_LIST || byte === CLOSE_OBJECT) depth--
    } while (depth > 0)
  }

  private spells(text: string, start: number, end: number): boolean {
    if (text.length !== end - start) return false
    for (let index = 0; index < text.length; index++)
      if (text.charCodeAt(index) !== this.bytes[start + index]) return false
    return true
  }

  private checkUtf8(start: number, end: number): void {
    if (isUtf8(this.bytes.subarray(start, end))) return
    // Decoding replaces the first bad byte, so that is where the text first fails to give its bytes back.
    const again = Buffer.from(this.bytes.toString('utf8', start, end))
    let same = again.findIndex((byte, index) => byte !== this.bytes[start + index])
    while ((again[same]! & 0xc0) === 0x80) same--
    throw new Mistake('this is not valid UTF-8: save the file as UTF-8', start + same)
  }

  private unfinishedString(at: number): Mistake {
    const byte = this.bytes[at]
    if (byte === undefined) return new Mistake('the file ends inside this string: is it cut short?', this.at)
    if (byte === LF || byte === CR) {
      const curly = this.bytes.subarray(this.at, at).lastIndexOf('”')
      if (curly >= 0) return new Mistake(CURLY_QUOTES, this.at + curly)
      return new Mistake('this string has no closing quote on its line: for a line break, write \\n', this.at)
    }
    const escape = JSON.stringify(String.fromCharCode(byte)).slice(1, -1)
    return new Mistake(
      `a string cannot hold a ${byte === TAB ? 'tab' : 'control character'}: write ${escape}`,
      at,
    )
  }
}
