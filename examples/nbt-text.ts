// Java's modified UTF-8 codes each UTF-16 unit on its own, so an emoji takes six bytes and a lone surrogate is
// allowed. NUL takes two bytes.
import { failWith, imap, string, u16 } from 'bitloom'

/**
 * A string as Java's `writeUTF` stores it. Latin-1 gives one character for each byte, so most names need no conversion.
 * That is faster than an `encoding` of our own, which converts and checks them all.
 */
export const javaString = string({ encoding: 'latin1', length: u16 }).pipe(
  imap(
    (stored) => (isUnchanged(stored) ? stored : decode(stored)),
    (text) => (isUnchanged(text) ? text : encode(text)),
  ),
)

const isOneByte = (unit: number): boolean => unit > 0 && unit < 0x80

function isUnchanged(text: string): boolean {
  for (let index = 0; index < text.length; index++) if (!isOneByte(text.charCodeAt(index))) return false
  return true
}

function encode(text: string): string {
  let stored = ''
  for (let index = 0; index < text.length; index++) {
    const unit = text.charCodeAt(index)
    if (isOneByte(unit)) stored += text[index]
    else if (unit < 0x800) stored += String.fromCharCode(0xc0 | (unit >> 6), 0x80 | (unit & 63))
    else stored += String.fromCharCode(0xe0 | (unit >> 12), 0x80 | ((unit >> 6) & 63), 0x80 | (unit & 63))
  }
  return stored
}

function decode(stored: string): string {
  let [text, at] = ['', 0]
  const sixBits = (): number => stored.charCodeAt(at++) & 63
  while (at < stored.length) {
    let unit = stored.charCodeAt(at++)
    if (unit >= 0xe0) unit = ((unit & 15) << 12) | (sixBits() << 6) | sixBits()
    else if (unit >= 0xc0) unit = ((unit & 31) << 6) | sixBits()
    text += String.fromCharCode(unit)
  }
  if (encode(text) !== stored) failWith('invalid_text', 'the bytes are not modified UTF-8')
  return text
}
