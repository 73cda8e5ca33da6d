import { NO_BYTES, VIEW_THRESHOLD, type BitCursor } from '../../bits/cursor.js'
import { BitReader } from '../../bits/reader.js'
import { BitWriter, copyOf } from '../../bits/writer.js'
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
export type DirectDecode = (bytes: Uint8Array, at: 0) => unknown

const STANDALONE: Variant = { aligned: true, hasView: false, bigEndian: false, standalone: true }

export function directEncodeInto(node: Node): DirectEncodeInto | false {
  if (!isSmall(node)) return false
  const out = new Output(STANDALONE, compiler)
  out.emit(node, 'value')
  out.save()
  return build(out, new BitWriter({ target: NO_BYTES }), 'value, bytes, at')
}

export function directEncode(node: Node): DirectEncode | false {
  const encodeInto = directEncodeInto(node)
  if (!encodeInto) return false
  const { minBits, maxBits } = extentOf(node)
  const size = Math.ceil(maxBits / 8)
  if (Math.ceil(minBits / 8) === size) {
    return (value) => {
      const bytes = new Uint8Array(size)
      encodeInto(value, bytes, 0)
      return bytes
    }
  }
  const scratch = new Uint8Array(size)
  let busy = false
  return (value) => {
    // A user's function may encode with this same codec.
    const reentered = busy
    const bytes = reentered ? new Uint8Array(size) : scratch
    busy = true
    try {
      return copyOf(bytes, encodeInto(value, bytes, 0))
    } finally {
      busy = reentered
    }
  }
}

export function directDecode(node: Node): DirectDecode | false {
  if (!isSmall(node)) return false
  const input = new Input(STANDALONE, compiler)
  const value = input.emit(node)
  input.flush()
  input.source.failIf('at !== bytes.length')
  input.source.add(`return ${value}`)
  return build(input, new BitReader(NO_BYTES), 'bytes, at')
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
