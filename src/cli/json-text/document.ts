import { prefixOf } from '../../bits/fault.js'
import type { Path } from '../../bits/issue.js'
import { Failure } from '../failure.js'
import type { Input } from '../input.js'
import { parseJson } from './parse.js'
import {
  CLOSE_LIST,
  CLOSE_OBJECT,
  COLON,
  COMMA,
  CR,
  LF,
  Mistake,
  OPEN_LIST,
  OPEN_OBJECT,
  Scanner,
} from './scanner.js'

const BYTE_ORDER_MARKS: Readonly<Record<string, string>> = { fffe: 'utf-16le', feff: 'utf-16be' }
const CHUNK_BYTES = 2 ** 24

/** A JSON file, which can say where in its text a value is. */
export class JsonDocument {
  private readonly name: string
  private readonly utf8: Buffer

  constructor(input: Input) {
    this.name = input.name
    this.utf8 = toUtf8(input)
  }

  /** Throws a `Failure` with the place of the mistake. */
  parse(): unknown {
    try {
      return parseJson(this.utf8)
    } catch (thrown) {
      if (!(thrown instanceof Mistake)) throw thrown
      throw new Failure(`${this.placeAt(thrown.offset)}: ${prefixOf(thrown.path)}${thrown.reason}`)
    }
  }

  /** `file:line:column` of the key or item that a path leads to, or of the last on the way that exists. */
  placeOf(path: Path): string {
    const scanner = new Scanner(this.utf8)
    scanner.peek()
    let offset = scanner.at
    for (const step of path) {
      const found = enter(scanner, step)
      if (found === undefined) break
      offset = found
    }
    return this.placeAt(offset)
  }

  private placeAt(offset: number): string {
    const { utf8 } = this
    let [line, column] = [1, 1]
    for (let at = 0; at < offset; at++) {
      const byte = utf8[at]!
      if (byte === LF || (byte === CR && utf8[at + 1] !== LF)) [line, column] = [line + 1, 1]
      else if ((byte & 0xc0) !== 0x80) column++
    }
    return `${this.name}:${line}:${column}`
  }
}

/** Moves from the start of a list or an object to one of its values. Gives the offset of that item, or of its key. */
function enter(scanner: Scanner, step: string | number): number | undefined {
  const isObject = scanner.take(OPEN_OBJECT)
  if (!isObject && !scanner.take(OPEN_LIST)) return undefined
  for (let index = 0; !isClosing(scanner.peek()); index++) {
    const start = scanner.at
    const isFound = isObject ? scanner.string() === String(step) : index === step
    scanner.take(COLON)
    if (isFound) return start
    scanner.skipValue()
    scanner.take(COMMA)
  }
  return undefined
}

function isClosing(byte: number): boolean {
  return byte === CLOSE_LIST || byte === CLOSE_OBJECT
}

/** Without its byte order mark. */
function toUtf8({ name, bytes }: Input): Buffer {
  if (bytes.toString('hex', 0, 3) === 'efbbbf') return bytes.subarray(3)
  const encoding = BYTE_ORDER_MARKS[bytes.toString('hex', 0, 2)]
  if (!encoding) return bytes
  const decoder = new TextDecoder(encoding, { fatal: true })
  const chunks: Buffer[] = []
  try {
    for (let at = 0; at < bytes.length; at += CHUNK_BYTES) {
      const end = at + CHUNK_BYTES
      chunks.push(Buffer.from(decoder.decode(bytes.subarray(at, end), { stream: end < bytes.length })))
    }
  } catch {
    throw new Failure(`${name} starts as UTF-16, but is not valid UTF-16: save it as UTF-8`)
  }
  return Buffer.concat(chunks)
}
