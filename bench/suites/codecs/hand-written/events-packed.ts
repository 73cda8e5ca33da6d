// count 16, then each: tag 3, id 16 and the fields of its type. Nothing is aligned, not even text.
import type { GameEvent, Vector } from '../workloads.js'
import { coordinateCode, coordinateOf, yawCode, yawOf } from './grids.js'
import { readText, writeText } from './text.js'
import { overflowOf, storeRest, viewOf } from './words.js'

const [move, damage, chat, spawn, despawn] = [0, 1, 2, 3, 4]
const scratch = new Uint8Array(1 << 18)
// Text is converted here, where it is aligned, and shifted to or from the message several bytes at a time.
const textBytes = new Uint8Array(136)
const textView = viewOf(textBytes)

export function encodeInto(events: GameEvent[], bytes: Uint8Array): number {
  const view = viewOf(bytes)
  let pending = events.length
  let shift = 16
  let at = 0
  for (let index = 0; index < events.length; index++) {
    const event = events[index]!
    // Whole words are stored at once. What is left over, under 32 bits, goes in `rest`.
    let rest: number
    let restBits: number
    let text: string | undefined
    const { type } = event
    if (type === 'move' || type === 'spawn') {
      const { position } = event
      const x = coordinateCode(position.x)
      const z = coordinateCode(position.z)
      const first = (type === 'move' ? move : spawn) | (event.id << 3) | (x << 19)
      const second = (x >> 13) | (coordinateCode(position.y) << 5) | (z << 23)
      view.setInt32(at, pending | (first << shift), true)
      view.setInt32(at + 4, overflowOf(first, shift) | (second << shift), true)
      pending = overflowOf(second, shift)
      at += 8
      if (type === 'move') {
        rest = (z >> 9) | (yawCode(event.yaw) << 9)
        restBits = 19
      } else {
        rest = z >> 9
        restBits = 9
        text = event.name
      }
    } else if (type === 'damage') {
      const first = damage | (event.id << 3) | (event.attacker << 19)
      view.setInt32(at, pending | (first << shift), true)
      pending = overflowOf(first, shift)
      at += 4
      rest = (event.attacker >> 13) | (event.amount << 3)
      restBits = 11
    } else {
      rest = (type === 'chat' ? chat : despawn) | (event.id << 3)
      restBits = 19
      if (type === 'chat') text = event.text
    }

    // Goes round a second time for the last bytes of a text.
    for (;;) {
      pending |= rest << shift
      if (shift + restBits >= 32) {
        view.setInt32(at, pending, true)
        pending = overflowOf(rest, shift)
        at += 4
      }
      shift = (shift + restBits) & 31
      if (text === undefined) break

      const length = writeText(textBytes, 0, text)
      let from = 0
      for (; from + 4 <= length; from += 4, at += 4) {
        const word = textView.getInt32(from, true)
        view.setInt32(at, pending | (word << shift), true)
        pending = overflowOf(word, shift)
      }
      restBits = (length - from) * 8
      rest = textView.getInt32(from, true) & ((1 << restBits) - 1)
      text = undefined
    }
  }
  return storeRest(bytes, at, pending, shift)
}

export function encode(events: GameEvent[]): Uint8Array {
  return scratch.slice(0, encodeInto(events, scratch))
}

export function decode(bytes: Uint8Array): GameEvent[] {
  const view = viewOf(bytes)
  const lastWord = bytes.length - 4
  const events = new Array<GameEvent>(view.getUint16(0, true))
  for (let index = 0, bit = 16; index < events.length; index++) {
    const head = peek(view, lastWord, bit)
    const id = (head >> 3) & 0xffff
    bit += 19
    switch (head & 7) {
      case move: {
        const position = positionAt(view, lastWord, bit)
        events[index] = { type: 'move', id, position, yaw: yawOf(peek(view, lastWord, bit + 54) & 1023) }
        bit += 64
        break
      }
      case damage: {
        const fields = peek(view, lastWord, bit)
        events[index] = { type: 'damage', id, attacker: fields & 0xffff, amount: (fields >> 16) & 0xff }
        bit += 24
        break
      }
      case chat: {
        const length = peek(view, lastWord, bit) & 0xff
        events[index] = { type: 'chat', id, text: textAt(view, lastWord, bit + 8, length) }
        bit += 8 + 8 * length
        break
      }
      case spawn: {
        const position = positionAt(view, lastWord, bit)
        const length = peek(view, lastWord, bit + 54) & 0xff
        events[index] = { type: 'spawn', id, position, name: textAt(view, lastWord, bit + 62, length) }
        bit += 62 + 8 * length
        break
      }
      default:
        events[index] = { type: 'despawn', id }
    }
  }
  return events
}

/** At least 25 bits from `bit` on. Near the end it loads the last word, so as to stay inside the message. */
function peek(view: DataView, lastWord: number, bit: number): number {
  const at = Math.min(bit >> 3, lastWord)
  return view.getInt32(at, true) >> (bit - 8 * at)
}

function positionAt(view: DataView, lastWord: number, bit: number): Vector {
  return {
    x: coordinateOf(peek(view, lastWord, bit) & 0x3ffff),
    y: coordinateOf(peek(view, lastWord, bit + 18) & 0x3ffff),
    z: coordinateOf(peek(view, lastWord, bit + 36) & 0x3ffff),
  }
}

function textAt(view: DataView, lastWord: number, bit: number, length: number): string {
  for (let to = 0; to < length; to += 3) textView.setInt32(to, peek(view, lastWord, bit + 8 * to), true)
  return readText(textBytes, 0, length)
}
