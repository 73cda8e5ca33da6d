/** An object, or a list of anything but numbers, goes on one line if it is flat and its text is no longer. */
const MAX_LINE = 88
/** A fixed count, so that changing one number changes one line. */
const NUMBERS_A_LINE = 16
const PIECE_LENGTH = 2 ** 18
/** `JSON.stringify` leaves these as they are, but terminals obey them, or editors hide or remove them. */
const INVISIBLE = /[\x7f-\x9f\u2028\u2029\ufeff]/g

/** A list or an object that is being printed over several lines. */
interface Open {
  readonly items: readonly unknown[]
  /** An object's, one for each item. */
  readonly keys: readonly string[] | undefined
  readonly itemsALine: number
  /** A line break and the indent of its closing bracket. */
  readonly margin: string
  next: number
}

/** JSON for people to read, edit and diff. It comes in pieces, since the whole may be too long for a string. */
export function* printJson(json: unknown): Generator<string> {
  const stack: Open[] = []
  const begin = (value: unknown, margin: string): string => {
    const line = oneLine(value)
    if (line !== undefined) return line
    const keys = Array.isArray(value) ? undefined : Object.keys(value as object)
    const items = keys ? Object.values(value as object) : (value as unknown[])
    stack.push({ items, keys, itemsALine: isNumbers(value) ? NUMBERS_A_LINE : 1, margin, next: 0 })
    return keys ? '{' : '['
  }

  let piece = begin(json, '\n')
  for (let open = stack.at(-1); open; open = stack.at(-1)) {
    const { items, keys, itemsALine, margin, next } = open
    if (next >= items.length) {
      piece += margin + (keys ? '}' : ']')
      stack.pop()
      continue
    }
    const indent = `${margin}  `
    open.next += itemsALine
    piece += next > 0 ? `,${indent}` : indent
    if (keys) piece += `${scalar(keys[next])}: `
    piece += itemsALine > 1 ? items.slice(next, open.next).join(', ') : begin(items[next], indent)
    if (piece.length >= PIECE_LENGTH) {
      yield piece
      piece = ''
    }
  }
  yield `${piece}\n`
}

function oneLine(value: unknown): string | undefined {
  if (isScalar(value)) return scalar(value)
  const isList = Array.isArray(value)
  if (isList && value.length > NUMBERS_A_LINE) return undefined
  if (isNumbers(value)) return `[${value.join(', ')}]`
  const items = isList ? value : Object.values(value as object)
  if (!items.every(isScalar)) return undefined
  if (items.length === 0) return '{}'
  const line = isList
    ? `[${items.map(scalar).join(', ')}]`
    : `{ ${Object.keys(value as object)
        .map((key, index) => `${scalar(key)}: ${scalar(items[index])}`)
        .join(', ')} }`
  return line.length <= MAX_LINE ? line : undefined
}

function isScalar(value: unknown): boolean {
  return typeof value !== 'object' || value === null
}

function isNumbers(value: unknown): value is number[] {
  return Array.isArray(value) && value.every((item) => typeof item === 'number')
}

function scalar(value: unknown): string {
  if (typeof value !== 'string') return String(value)
  return JSON.stringify(value).replace(
    INVISIBLE,
    (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`,
  )
}
