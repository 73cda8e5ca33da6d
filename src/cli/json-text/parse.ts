import { show } from '../../bits/fault.js'
import {
  CLOSE_LIST,
  CLOSE_OBJECT,
  COLON,
  COMMA,
  END,
  isDigit,
  MINUS,
  Mistake,
  OPEN_LIST,
  OPEN_OBJECT,
  QUOTE,
  Scanner,
} from './scanner.js'
import { unexpected, type Expected } from './unexpected.js'

/** A little beyond this, V8 ends the process instead of growing an array. */
const MAX_ITEMS = 100_000_000
const KEYWORDS = new Map([
  ['true', true],
  ['false', false],
  ['null', null],
])

/**
 * Like `JSON.parse`, but for text of any length, and it refuses what that would lose in silence: a repeated key, and
 * digits that a double cannot keep. Throws a `Mistake`.
 */
export function parseJson(utf8: Buffer): unknown {
  const scanner = new Scanner(utf8)
  if (scanner.peek() === END) throw new Mistake('the file is empty', 0)
  try {
    const json = value(scanner)
    if (scanner.peek() !== END) throw unexpected(scanner, 'the end of the file')
    return json
  } catch (thrown) {
    if (thrown instanceof RangeError)
      throw new Mistake('the lists and objects are nested too deeply', scanner.at)
    if (thrown instanceof Error) throw new Mistake(thrown.message, scanner.at)
    throw thrown
  }
}

function value(scanner: Scanner): unknown {
  const byte = scanner.peek()
  if (byte === QUOTE) return scanner.string()
  if (byte === OPEN_OBJECT) return object(scanner)
  if (byte === OPEN_LIST) return list(scanner)
  const start = scanner.at
  const found = byte === MINUS || isDigit(byte) ? scanner.number() : KEYWORDS.get(scanner.word())
  if (found !== undefined) return found
  scanner.at = start
  throw unexpected(scanner, 'a value')
}

function valueAt(scanner: Scanner, step: string | number): unknown {
  try {
    return value(scanner)
  } catch (thrown) {
    if (thrown instanceof Mistake) thrown.path.unshift(step)
    throw thrown
  }
}

function list(scanner: Scanner): unknown[] {
  const items: unknown[] = []
  scanner.at++
  if (scanner.take(CLOSE_LIST)) return items
  do {
    if (items.length === MAX_ITEMS)
      throw new Mistake(`a list cannot have over ${MAX_ITEMS} items`, scanner.at)
    items.push(valueAt(scanner, items.length))
  } while (goesOn(scanner, CLOSE_LIST, 'a comma or ]'))
  return items
}

function object(scanner: Scanner): Record<string, unknown> {
  const fields: Record<string, unknown> = {}
  scanner.at++
  if (scanner.take(CLOSE_OBJECT)) return fields
  do {
    if (scanner.peek() !== QUOTE) throw unexpected(scanner, 'a key')
    const start = scanner.at
    const key = scanner.string()
    if (Object.hasOwn(fields, key))
      throw new Mistake(`duplicate key ${show(key)}: remove one of the two`, start)
    if (!scanner.take(COLON)) throw unexpected(scanner, 'a colon')
    const item = valueAt(scanner, key)
    // Assigning it would replace the object's prototype.
    if (key === '__proto__') Object.defineProperty(fields, key, { value: item, enumerable: true })
    else fields[key] = item
  } while (goesOn(scanner, CLOSE_OBJECT, 'a comma or }'))
  return fields
}

/** Reads what follows an item: a comma, or the closing bracket. */
function goesOn(scanner: Scanner, close: number, expected: Expected): boolean {
  if (scanner.take(close)) return false
  const comma = scanner.at
  if (!scanner.take(COMMA)) throw unexpected(scanner, expected)
  if (scanner.peek() === close) throw new Mistake('JSON allows no trailing comma: remove it', comma)
  return true
}
