/** An object, or a list of anything but numbers, goes on one line if it is flat and its text is no longer. */
const MAX_LINE = 88
/** A fixed count, so that changing one number changes one line. */
const NUMBERS_A_LINE = 16
const PIECE_LENGTH = 2 ** 18
/** `JSON.stringify` leaves these as they are, but terminals obey them, or editors hide or remove them. */
const INVISIBLE = /[\x7f-\x9f\u2028\u2029\ufeff]/g
/** Nearly all text has none of these, and is then much quicker to quote. */
const NOT_PLAIN = /[^ -~]|["\\]/

/** A list or an object that is being printed over several lines. */
interface Open {
  readonly items: readonly unknown[]
  /** An object's, one for each item. */
  readonly keys: readonly string[] | undefined
  readonly itemsALine: number
  next: number
}

/** JSON for people to read, edit and diff. It comes in pieces, since the whole may be too long for a string. */
export function* printJson(json: unknown): Generator<string> {
  const stack: Open[] = []
  const margins: string[] = []
  const newLine = (): string => (margins[stack.length] ??= ['\n', '  '.repeat(stack.length)].join(''))

  /** Gives the whole of a value that fits on a line, or else its opening bracket. */
  const begin = (value: unknown): string => {
    if (isScalar(value)) return scalar(value)
    const keys = Array.isArray(value) ? undefined : Object.keys(value as object)
    const items = keys ? keys.map((key) => (value as Record<string, unknown>)[key]) : (value as unknown[])
    const isNumbers = !keys && items.every((item) => typeof item === 'number')
    const line = oneLine(items, keys, isNumbers ? Infinity : MAX_LINE)
    if (line !== undefined) return line
    stack.push({ items, keys, itemsALine: isNumbers ? NUMBERS_A_LINE : 1, next: 0 })
    return keys ? '{' : '['
  }

  let piece = begin(json)
  while (stack.length > 0) {
    const open = stack[stack.length - 1]!
    const { items, keys, itemsALine, next } = open
    if (next >= items.length) {
      stack.pop()
      piece += newLine() + (keys ? '}' : ']')
      continue
    }
    open.next += itemsALine
    piece += next > 0 ? `,${newLine()}` : newLine()
    if (keys) piece += `${scalar(keys[next])}: `
    piece += itemsALine > 1 ? items.slice(next, open.next).join(', ') : begin(items[next])
    if (piece.length >= PIECE_LENGTH) {
      yield piece
      piece = ''
    }
  }
  yield `${piece}\n`
}

function oneLine(
  items: readonly unknown[],
  keys: readonly string[] | undefined,
  maxLength: number,
): string | undefined {
  if (items.length === 0) return keys ? '{}' : '[]'
  if (items.length > NUMBERS_A_LINE || !items.every(isScalar)) return undefined
  let line = keys ? '{ ' : '['
  for (let index = 0; index < items.length; index++) {
    if (index > 0) line += ', '
    line += keys ? `${scalar(keys[index])}: ${scalar(items[index])}` : scalar(items[index])
  }
  line += keys ? ' }' : ']'
  return line.length <= maxLength ? line : undefined
}

function isScalar(value: unknown): boolean {
  return typeof value !== 'object' || value === null
}

function scalar(value: unknown): string {
  if (typeof value !== 'string') return String(value)
  if (!NOT_PLAIN.test(value)) return `"${value}"`
  return JSON.stringify(value).replace(
    INVISIBLE,
    (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`,
  )
}
