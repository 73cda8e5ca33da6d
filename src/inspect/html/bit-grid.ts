import { hex } from '../../bits/hex.js'
import type { Trace } from '../model.js'
import { rawBits } from '../raw-bits.js'
import { hueStyle } from './markup.js'
import type { Segment } from './outline.js'

const LINE_BITS = 32

/** A segment with more whole lines than this shows only its first and last. */
const MAX_LINES = 6

/** The payload's bits, four bytes to a line, coloured by field. */
export function bitGrid({ bytes, issue }: Trace, segments: readonly Segment[]): string {
  const lines: string[] = []
  let cells = ''
  for (const { start, end, entry } of segments) {
    const owner = entry ? `data-id="${entry.id}" ${hueStyle(entry.id)}` : 'class="unread"'
    for (let bit = start; bit < end;) {
      const linesLeft = Math.floor((end - bit) / LINE_BITS)
      if (bit % LINE_BITS === 0 && bit - start >= LINE_BITS && linesLeft > MAX_LINES) {
        const skipped = (linesLeft - 1) * LINE_BITS
        lines.push(
          `<div><i></i><span><b ${owner}>… ${(skipped / 8).toLocaleString('en')} bytes …</b></span></div>`,
        )
        bit += skipped
      }
      const lineStart = bit - (bit % LINE_BITS)
      const stop = Math.min(end, lineStart + LINE_BITS)
      if (bit === issue?.bitOffset) cells += '<mark></mark>'
      cells += `<b ${owner}>${spaced(rawBits(bytes, bit, stop, entry?.field.mirroredFrom), bit)}</b>`
      bit = stop
      if (bit % LINE_BITS !== 0 && bit < bytes.length * 8) continue
      const lineBytes = bytes.subarray(lineStart / 8, bit / 8)
      lines.push(`<div><i>${lineStart / 8}</i><span>${cells}</span><i>${hex(lineBytes)}</i></div>`)
      cells = ''
    }
  }
  return lines.join('\n')
}

/** Bits with a space before each byte but a line's first. */
function spaced(digits: string, start: number): string {
  const startsByte = (bit: number): boolean => bit % 8 === 0 && bit % LINE_BITS !== 0
  return Array.from(digits, (digit, index) => (startsByte(start + index) ? ' ' : '') + digit).join('')
}
