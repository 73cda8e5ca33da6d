import type { Ambient } from '../bits/ambient.js'
import { extentOf } from '../schema/measure.js'
import type { Node } from '../schema/node.js'
import type { Variant } from './byte-access.js'
import { ByteSink } from './byte-sink.js'
import { ByteSource } from './byte-source.js'
import type { Host } from './emitters.js'
import { add, call, constant, gt, le, member, mul, ne, not, shr, type Routine } from './form.js'

// Whole functions. Those with a cursor serve any part of any message. Direct ones serve a whole message and
// need no cursor, whose setting up takes several times as long as coding a small one.

export function writingRoutine(node: Node, variant: Variant, host: Host): Routine {
  const sink = new ByteSink(variant, host)
  sink.emit(node, 'value')
  sink.save()
  return sink.code.finish(['cursor', 'value'], 0)
}

export function readingRoutine(node: Node, variant: Variant, host: Host): Routine {
  const source = new ByteSource(variant, host)
  const value = source.emit(node)
  source.save()
  return source.code.finish(['cursor'], value)
}

/** Memory that a direct function is bound to. Stores through a view that is a constant are the quickest of all. */
export interface Scratch {
  readonly bytes: Uint8Array
  readonly view: DataView
}

/** What a direct function gives for a message that is too large for its scratch memory. */
export const TOO_LARGE = -1

/**
 * `(value, bytes, at) => the index after the message`, or with `scratch`, `(value) => its size or TOO_LARGE`.
 * Gives `undefined` if the node needs a cursor.
 */
export function directWriting(
  node: Node,
  ambient: Ambient,
  host: Host,
  scratch?: Scratch,
): Routine | undefined {
  const sink = new ByteSink({ aligned: true, hasView: !!scratch, bigEndian: false, ambient }, host)
  const { code } = sink
  const maxBytes = Math.ceil(extentOf(node).maxBits / 8)
  let end = member('bytes', 'length')
  if (scratch) {
    code.add(['const', 'bytes', constant(scratch.bytes)])
    code.add(['const', 'view', constant(scratch.view)])
    code.add(['let', 'at', 0])
    end = Math.min(scratch.bytes.length, ambient.maxBytes) || 0
    sink.checked = maxBytes <= end
    sink.whenFull = ['return', TOO_LARGE]
  } else {
    code.failIf(ne(shr('at', 0), 'at'), gt('at', end))
    if (!(maxBytes <= ambient.maxBytes)) end = call(Math.min, end, add('at', ambient.maxBytes || 0))
  }
  code.add(['const', 'end', mul(end, 8)])
  sink.emit(node, 'value')
  const size = sink.close()
  return sink.needsCursor ? undefined : code.finish(scratch ? ['value'] : ['value', 'bytes', 'at'], size)
}

/** `(bytes) => value`, or `undefined` if the node needs a cursor. */
export function directReading(node: Node, ambient: Ambient, host: Host): Routine | undefined {
  const source = new ByteSource({ aligned: true, hasView: false, bigEndian: false, ambient }, host)
  const { code } = source
  const length = member('bytes', 'length')
  code.failIf(not(le(length, ambient.maxBytes)))
  code.add(['let', 'at', 0])
  code.add(['const', 'end', mul(length, 8)])
  const value = source.emit(node)
  source.flush()
  code.failIf(ne('at', length))
  return source.needsCursor ? undefined : code.finish(['bytes'], value)
}
