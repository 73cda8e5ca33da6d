import fc from 'fast-check'
import { windows1252 } from '../../bits/text/single-byte.js'
import { utf8 } from '../../bits/text/utf8.js'
import type { TextEncoding } from '../../codecs/string.js'
import { arrayClassOf } from '../../schema/elements.js'
import type { BytesNode, CharArrayNode, DelimitedNode, TextNode, TypedArrayNode } from '../../schema/node.js'
import { accepted, fitting, orRefusal, receivedIn } from './accepted.js'
import { favouring } from './favouring.js'
import { prefixLengths, runsOf, type Lengths } from './lengths.js'
import type { Scope, Values } from './scope.js'

const LAST_CODES: Partial<Record<TextEncoding, number>> = { ascii: 0x7f, latin1: 0xff, windows1252: 0xff }
const EDGE_CODES = [0, 0x7f, 0x80, 0xff, 0x100, 0x7ff, 0x800, 0xd7ff, 0xe000, 0xfeff, 0xfffd, 0xffff, 0x10000]

export function byteValues(): fc.Arbitrary<number> {
  return favouring(fc.integer({ min: 0, max: 255 }), [0, 1, 0x7f, 0x80, 0xff])
}

export function byteArrays(node: BytesNode, scope: Scope): fc.Arbitrary<Uint8Array> {
  return runsOf(byteValues(), lengthsOf(node, scope), scope).map((bytes) => Uint8Array.from(bytes))
}

export function typedArrays(node: TypedArrayNode, scope: Scope): Values {
  const Elements = arrayClassOf(node.element)
  return runsOf(scope.valuesOf(node.item), lengthsOf(node, scope), scope).map((items) => new Elements(items))
}

export function strings(node: TextNode, scope: Scope): Values {
  const candidates = (each: Scope): Values => texts(node, lengthsOf(node, each), each)
  return node.encoding.pack ? fitting(node, scope, candidates) : candidates(scope)
}

export function delimitedValues(node: DelimitedNode, scope: Scope): Values {
  const { encoding, maxLength } = node
  const lengths = { min: 0, max: maxLength }
  return fitting(node, scope, (each) =>
    encoding
      ? texts({ encoding }, lengths, each)
      : runsOf(byteValues(), lengths, each).map((bytes) => Uint8Array.from(bytes)),
  )
}

export function charArrayValues(node: CharArrayNode, scope: Scope): Values {
  const { encoding, byteLength } = node
  const candidates = (each: Scope): Values =>
    texts(
      { encoding, length: { rule: 'terminated' } },
      { min: 0, max: byteLength / encoding.unitBytes },
      each,
    )
  if (node.junk !== 'keep') return fitting(node, scope, candidates)
  const withJunk = (each: Scope): Values =>
    fc
      .tuple(candidates(each), runsOf(byteValues(), { min: 0, max: byteLength }, each))
      .map(([text, junk]) => ({ text, junk: Uint8Array.from(junk) }))
  // Round-trips the value, since the text overwrites part of the junk.
  return accepted(scope, withJunk, (value) => receivedIn(scope, node, value))
}

type TextRules = Pick<TextNode, 'encoding'> & Partial<Pick<TextNode, 'length' | 'pad'>>

/** Candidate strings. A user's encoding may refuse some of them. */
function texts(node: TextRules, lengths: Lengths, scope: Scope): fc.Arbitrary<string> {
  const { name, pack } = node.encoding
  const encoding = name as TextEncoding
  const measure = (char: string): number => {
    if (!pack) return encoding === 'utf8' ? utf8.measure(char) : char.length
    const packed = orRefusal(() => pack(char))
    return typeof packed === 'string' ? packed.length : Infinity
  }
  const printable = fc.integer({ min: 0, max: 94 }).map((at) => String.fromCharCode(32 + ((at + 65) % 95)))
  const any = characters(encoding).map((char) =>
    char === '\0' && node.length?.rule === 'terminated' ? '\x01' : char,
  )
  // n characters give a text of at most n code units, so multi-unit ones push out those after them.
  const toText = (chars: string[]): string => {
    let text = ''
    let room = chars.length
    for (const char of chars) {
      if (measure(char) > room) break
      text += char
      room -= measure(char)
    }
    text += 'a'.repeat(room)
    while (text !== '' && text.at(-1) === node.pad) text = text.slice(0, -1)
    return text
  }
  const runs = [printable, fc.oneof({ withCrossShrink: true }, printable, any)]
  return fc.oneof(...runs.map((char) => runsOf(char, lengths, scope))).map(toText)
}

function characters(encoding: TextEncoding): fc.Arbitrary<string> {
  const last = LAST_CODES[encoding] ?? 0x10ffff
  const upTo = (max: number): fc.Arbitrary<number> => fc.integer({ min: 0, max: Math.min(max, last) })
  const edges = [...EDGE_CODES.filter((code) => code < last), last]
  return favouring(upTo(last), edges, fc.oneof(upTo(0x7ff), upTo(0xffff), upTo(last))).map((code) => {
    if (encoding === 'windows1252') return windows1252.decode(Uint8Array.of(code), 0, 1)
    const isSurrogate = code >= 0xd800 && code <= 0xdfff
    return String.fromCodePoint(isSurrogate ? code - 0x800 : code)
  })
}

function lengthsOf(node: TextNode | BytesNode | TypedArrayNode, scope: Scope): Lengths {
  const { length, maxLength } = node
  const isPadded = node.kind === 'text' && node.pad !== undefined
  if (length.rule === 'fixed') return { min: isPadded ? 0 : length.count, max: length.count }
  return length.rule === 'prefix' ? prefixLengths(length.node, maxLength, scope) : { min: 0, max: maxLength }
}
