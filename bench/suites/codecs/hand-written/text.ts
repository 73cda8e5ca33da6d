// UTF-8 after a length. The workloads stay under 128 bytes, so the varuint length is always one byte.
// At these sizes a loop beats TextEncoder and TextDecoder.
const { fromCharCode, fromCodePoint } = String

/** Gives the offset after the text. */
export function writeText(bytes: Uint8Array, start: number, text: string): number {
  let at = start + 1
  for (let index = 0; index < text.length; index++) {
    const unit = text.charCodeAt(index)
    if (unit < 0x80) {
      bytes[at++] = unit
      continue
    }
    const point = text.codePointAt(index)!
    const followers = point < 0x800 ? 1 : point < 0x10000 ? 2 : 3
    bytes[at++] = (0xff80 >> followers) | (point >> (6 * followers))
    for (let shift = 6 * followers - 6; shift >= 0; shift -= 6) bytes[at++] = 0x80 | ((point >> shift) & 63)
    if (followers === 3) index++
  }
  if (at - start > 128) throw new RangeError('The text needs a longer length prefix')
  bytes[start] = at - start - 1
  return at
}

export function readText(bytes: Uint8Array, at: number, end: number): string {
  let text = ''
  for (; at + 8 <= end; at += 8) {
    const a = bytes[at]!,
      b = bytes[at + 1]!,
      c = bytes[at + 2]!,
      d = bytes[at + 3]!
    const e = bytes[at + 4]!,
      f = bytes[at + 5]!,
      g = bytes[at + 6]!,
      h = bytes[at + 7]!
    if ((a | b | c | d | e | f | g | h) >= 0x80) break
    text += fromCharCode(a, b, c, d, e, f, g, h)
  }
  if (at + 4 <= end) {
    const a = bytes[at]!,
      b = bytes[at + 1]!,
      c = bytes[at + 2]!,
      d = bytes[at + 3]!
    if ((a | b | c | d) < 0x80) {
      text += fromCharCode(a, b, c, d)
      at += 4
    }
  }
  while (at < end) {
    const lead = bytes[at++]!
    if (lead < 0x80) {
      text += fromCharCode(lead)
      continue
    }
    let followers = Math.clz32(~lead << 24) - 1
    let point = lead & (63 >> followers)
    while (followers-- > 0) point = (point << 6) | (bytes[at++]! & 63)
    text += fromCodePoint(point)
  }
  return text
}
