import { under, WRITING, type Ambient } from '../../bits/ambient.js'
import { NO_BYTES } from '../../bits/cursor.js'
import type { CodecOptions } from '../../bits/options.js'
import { ReadCursor } from '../../bits/reader.js'
import type { WriteCursor } from '../../bits/writer.js'
import { attempt } from '../../runtime/attempt.js'
import type { Backend } from '../../runtime/backend.js'
import { aroundOf } from '../../runtime/frames.js'
import { interpreter } from '../../runtime/interpreter/index.js'
import { outsideCall } from '../../runtime/outside.js'
import { framingOf, type FrameNode } from '../../schema/frames.js'
import { selfContained } from './detached.js'

/** Runs a node's functions outside an encode or decode call, on the interpreter. Failures are `Fault`s. */
export class Probe {
  private constructor(
    readonly ambient: Ambient,
    readonly backend: Backend,
    /** A cache key for the values of the contexts. */
    private readonly provided = '',
  ) {}

  static of(options: CodecOptions): Probe {
    return new Probe(under(WRITING, options), interpreter)
  }

  get version(): number {
    return this.ambient.version!
  }

  /** A cache key, equal for two probes of one call exactly when they behave alike. */
  get key(): string {
    const { version, isVersioned, maxDepth, maxItems } = this.ambient
    return `${version} ${isVersioned} ${maxDepth} ${maxItems} ${this.backend === interpreter} ${this.provided}`
  }

  writing<R>(use: (writer: WriteCursor) => R): R {
    return outsideCall(use, this.ambient, this.backend)
  }

  reading<R>(use: (reader: ReadCursor) => R, bytes: Uint8Array = NO_BYTES): R {
    const reader = new ReadCursor()
    // A default or a conversion may try out a value with pointers, which only a trial allows outside their space.
    const trial = this.writing(({ ambient }) => ambient)
    reader.open(bytes, trial)
    return attempt(use, reader, undefined, this.backend)
  }

  /** The probe for a frame's child, under the version and the limits that the frame writes it in. */
  inside(frame: FrameNode): Probe {
    if (frame.frame === 'withLengths') return new Probe(this.ambient, selfContained, this.provided)
    if (framingOf(frame) !== 'ambient' || frame.frame === 'byteOrder') return this
    let { ambient } = this
    try {
      this.writing((writer) => aroundOf(frame).write(writer, undefined, () => (ambient = writer.ambient)))
    } catch {
      // A frame that refuses this version will refuse every value too, and say why.
    }
    return new Probe(
      ambient,
      this.backend,
      frame.frame === 'provide' ? `${this.provided} ${idOf(frame)}` : this.provided,
    )
  }
}

const ids = /* @__PURE__ */ new WeakMap<object, number>()
let idCount = 0

function idOf(node: FrameNode): number {
  return ids.get(node) ?? ids.set(node, idCount++).get(node)!
}
