import { NO_BYTES, VIEW_THRESHOLD, type BitCursor } from '../../bits/cursor.js'
import { BitReader } from '../../bits/reader.js'
import { BitWriter, viewOf } from '../../bits/writer.js'
import { extentOf } from '../extent.js'
import type { Node } from '../node.js'
import { compiler, warming } from './index.js'
import { Input } from './input.js'
import { Output } from './output.js'
import type { Stream, Variant } from './stream.js'

// Setting up a cursor takes several times as long as coding a small message. So a small codec that needs none
// also gets functions that work straight on the bytes, for calls without options. When one throws, the caller
// takes the ordinary route, which says why.

export type DirectEncode = (value: unknown) => Uint8Array<ArrayBuffer>
/** Gives the index after the message's last byte. */
export type DirectEncodeInto = (value: unknown, bytes: Uint8Array, at: number) => number
export type DirectDecode = (bytes: Uint8Array) => unknown

const STANDALONE: Variant = { aligned: true, hasView: false, bigEndian: false, standalone: true }

export function directEncodeInto(node: Node): DirectEncodeInto | false {
  if (!isSmall(node)) return false
  const out = emitWriter(node, false)
  out.source.add('return at')
  return build(out, new BitWriter(), 'value, bytes, at')
}

export function directEncode(node: Node): DirectEncode | false {
  if (!isSmall(node)) return false
  const scratch = new Uint8Array(Math.ceil(extentOf(node).maxBits / 8))
  const out = emitWriter(node, true)
  const { source } = out
  const [bytes, view, state, prefixes] = [scratch, viewOf(scratch), { busy: false }, []].map((value) =>
    source.constant(value),
  )
  // The scratch is busy if a user's function encodes with this same codec.
  source.lines.unshift(
    `let bytes = ${bytes}, view = ${view}, at = 0; if (${state}.busy) throw 0; ${state}.busy = true; try {`,
  )
  // Copying a view of the right length is far quicker than `slice` or a loop, so each length's view is kept.
  source.add(
    `return new Uint8Array(${prefixes}[at] ??= bytes.subarray(0, at)) } finally { ${state}.busy = false }`,
  )
  return build(out, new BitWriter(), 'value')
}

export function directDecode(node: Node): DirectDecode | false {
  if (!isSmall(node)) return false
  const input = new Input(STANDALONE, compiler)
  const value = input.emit(node)
  input.flush()
  input.source.failIf('at !== bytes.length')
  input.source.add(`return ${value}`)
  input.source.lines.unshift('let at = 0')
  return build(input, new BitReader(NO_BYTES), 'bytes')
}

function emitWriter(node: Node, hasView: boolean): Output {
  const out = new Output({ ...STANDALONE, hasView }, compiler)
  out.emit(node, 'value')
  out.save()
  return out
}

function isSmall(node: Node): boolean {
  return extentOf(node).maxBits < VIEW_THRESHOLD * 8
}

function build<F>({ source, changesCursor }: Stream, defaults: BitCursor, parameters: string): F | false {
  if (changesCursor) return false
  defaults.backend = warming
  source.lines.unshift(`const cursor = ${source.constant(defaults)}`)
  return source.build<F>(parameters)
}
