import { CURLY_QUOTES, Mistake, type Scanner } from './scanner.js'

export type Expected =
  'a value' | 'a key' | 'a colon' | 'a comma or ]' | 'a comma or }' | 'the end of the file'

const LOOK_AHEAD = 40
const DECIMAL_COMMA = ', and a number takes a decimal point and no commas'

/** Says what is at the scanner in place of what was expected, and names the usual slips. */
export function unexpected({ bytes, at }: Scanner, expected: Expected): Mistake {
  return new Mistake(reasonFor(bytes.toString('utf8', at, at + LOOK_AHEAD), expected), at)
}

function reasonFor(ahead: string, expected: Expected): string {
  if (ahead === '') return `the file ends where ${expected} should be: is it cut short?`
  if (/^(\/[/*]|#)/.test(ahead)) return 'JSON allows no comments: remove this one'
  if (ahead.startsWith('```')) return 'this is the fence of a Markdown code block: remove it'
  if (/^['`]/.test(ahead)) return 'JSON takes double quotes ("), not single quotes'
  if (/^[“”„‘’«»]/.test(ahead)) return CURLY_QUOTES
  if (ahead.startsWith('<<<<<<<')) return 'this is the marker of a merge conflict'
  // eslint-disable-next-line no-control-regex
  if (/^[\0-\x1f\ufffd]|^.{0,8}\0/s.test(ahead))
    return 'this is not JSON text: it must be UTF-8, or UTF-16 with a byte order mark'
  if (/^[\p{Z}\p{Cf}]/u.test(ahead)) {
    const point = ahead.codePointAt(0)!.toString(16).toUpperCase().padStart(4, '0')
    return `there is an invisible character here (U+${point}): remove it`
  }
  const word = /^[\p{L}\d_.+$-]+/u.exec(ahead)?.[0]
  if (word && expected === 'a value') return notAValue(word)
  if (word && expected === 'a key')
    return `a key needs double quotes, as in "${word}"${/^\d/.test(word) ? DECIMAL_COMMA : ''}`
  if (expected === 'the end of the file') return 'there is more after the end of the JSON value'
  const found = word ?? [...ahead][0]!
  return `expected ${expected}, found ${found}`
}

function notAValue(word: string): string {
  if (/^[+-]?(NaN|Infinity)$/.test(word)) return `JSON has no ${word}: for a float, put it in quotes`
  if (/^(true|false|null)$/i.test(word)) return `${word} must be in lower case`
  if (/^[-+.\d]/.test(word)) return `${word} is not a JSON number, which is written as 12, -0.5 or 1e-7`
  return `${word} is not a JSON value: text needs double quotes`
}
