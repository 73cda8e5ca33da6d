import { formatPath } from '../../bits/fault.js'
import { hex } from '../../bits/hex.js'
import type { Span } from '../coverage.js'
import { UNREFERENCED, type Trace, type TraceField } from '../model.js'
import { contentsIn, segmentsOf } from '../ownership.js'
import { rawBits } from '../raw-bits.js'
import { escaped, hueStyle } from './markup.js'

type Ids = ReadonlyMap<TraceField, number>

const LINE_BITS = 32

/** A segment with more whole lines than this shows only its first and last. */
const MAX_LINES = 6

/** The payload's bits, and below them those of each transform's content. */
export function bitGrids({ bytes, root, issue }: Trace, ids: Ids): string {
  const contents = contentsIn(root).map((content) => {
    const heading = `<h2>Content of ${escaped(formatPath(content.path) || '(value)')}</h2>`
    return heading + bitGrid(content.bytes!, content, ids, stopIn(content))
  })
  return [bitGrid(bytes, root, ids, issue?.bitOffset), ...contents].join('\n')
}

/** Where the field at which reading stopped starts, in a content's own bytes. */
function stopIn(field: TraceField): number | undefined {
  const next = field.children.find(({ stopped, bytes }) => stopped && !bytes)
  return next ? stopIn(next) : field.stopped && field.bitOffset
}

/** Runs that cover all the bytes, in order. Those that were not read have no field. */
function runsOf(bytes: Uint8Array, root: TraceField): (Span & { readonly field?: TraceField })[] {
  const segments = segmentsOf(root).sort((a, b) => a.start - b.start)
  const unreadBefore = (index: number): Span => ({
    start: segments[index - 1]?.end ?? 0,
    end: segments[index]?.start ?? bytes.length * 8,
  })
  return [
    ...segments.flatMap((segment, index) => [unreadBefore(index), segment]),
    unreadBefore(segments.length),
  ]
}

/** Four bytes to a line, coloured by field. */
function bitGrid(bytes: Uint8Array, root: TraceField, ids: Ids, stoppedAt: number | undefined): string {
  const lines: string[] = []
  let cells = ''
  for (const { start, end, field } of runsOf(bytes, root)) {
    const id = field && ids.get(field)
    const look = field?.label === UNREFERENCED ? ' class="unreferenced"' : ''
    const owner = id === undefined ? 'class="unread"' : `data-id="${id}" ${hueStyle(id)}${look}`
    for (let bit = start; bit < end;) {
      const linesLeft = Math.floor((end - bit) / LINE_BITS)
      if (bit % LINE_BITS === 0 && bit - start >= LINE_BITS && linesLeft > MAX_LINES) {
        const skipped = (linesLeft - 1) * LINE_BITS
        lines.push(
          `<div><i></i><span><b ${owner} data-at="${bit}">… ${(skipped / 8).toLocaleString('en')} bytes …</b></span></div>`,
        )
        bit += skipped
      }
      const lineStart = bit - (bit % LINE_BITS)
      const stop = Math.min(end, lineStart + LINE_BITS)
      if (bit === stoppedAt) cells += '<mark></mark>'
      cells += `<b ${owner} data-at="${bit}">${spaced(rawBits(bytes, bit, stop, field?.mirroredFrom), bit)}</b>`
      bit = stop
      if (bit % LINE_BITS !== 0 && bit < bytes.length * 8) continue
      const lineBytes = bytes.subarray(lineStart / 8, bit / 8)
      lines.push(`<div><i>${lineStart / 8}</i><span>${cells}</span><i>${hex(lineBytes)}</i></div>`)
      cells = ''
    }
  }
  return `<article id="grid${ids.get(root)}">${lines.join('\n')}</article>`
}

/** Bits with a space before each byte but a line's first. */
function spaced(digits: string, start: number): string {
  const startsByte = (bit: number): boolean => bit % 8 === 0 && bit % LINE_BITS !== 0
  return Array.from(digits, (digit, index) => (startsByte(start + index) ? ' ' : '') + digit).join('')
}
