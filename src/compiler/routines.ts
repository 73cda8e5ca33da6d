import type { Ambient } from '../bits/ambient.js'
import type { Node } from '../schema/node.js'
import type { Variant } from './byte-access.js'
import { ByteSink } from './byte-sink.js'
import { ByteSource } from './byte-source.js'
import type { Host } from './emitters.js'
import { add, and, call, constant, gt, le, member, mul, ne, not, sub, type Routine } from './form.js'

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

/** A mask that lets the JIT compiler prove that no index overflows. */
export const MAX_DIRECT_OFFSET = 0x7ffffff

/** What a direct function gives for a message that is too large for its scratch memory. */
export const TOO_LARGE = -1

/**
 * `(value, bytes, at, view) => the message's size`, where `target` says whether there is a view. Given scratch
 * memory instead, it is `(value) => the size or TOO_LARGE`. Gives `undefined` if the node needs a cursor.
 */
export function directWriting(
  node: Node,
  ambient: Ambient,
  host: Host,
  target: Scratch | boolean,
): Routine | undefined {
  const sink = new ByteSink({ aligned: true, hasView: !!target, bigEndian: false, ambient }, host)
  const { code } = sink
  const maxBytes = Math.ceil(node.extent.maxBits / 8)
  const limit = ambient.maxBytes || 0
  const isScratch = typeof target === 'object'
  let end = member('bytes', 'length')
  if (isScratch) {
    code.add(['const', 'bytes', constant(target.bytes)])
    code.add(['const', 'view', constant(target.view)])
    end = Math.min(target.bytes.length, limit)
    sink.checked = maxBytes <= end
    sink.whenFull = ['return', TOO_LARGE]
  } else {
    code.failIf(gt('start', end))
    if (maxBytes > limit) end = call(Math.min, end, add('start', limit))
  }
  const start = isScratch ? 0 : and('start', MAX_DIRECT_OFFSET)
  code.add(['let', 'at', start])
  code.add(['const', 'end', mul(end, 8)])
  sink.emit(node, 'value')
  const size = sub(sink.close(), start)
  return sink.needsCursor
    ? undefined
    : code.finish(isScratch ? ['value'] : ['value', 'bytes', 'start', 'view'], size)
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
