import type { CodecOptions } from '../../bits/options.js'
import { BitReader } from '../../bits/reader.js'
import { BitWriter } from '../../bits/writer.js'
import { interpreter } from '../../core/interpreter/index.js'
import { attempt } from '../../core/job.js'
import type { FrameNode } from '../../core/node.js'

/** Runs a node's functions outside any call. It interprets, so it compiles nothing. Failures are `Fault`s. */
export class Probe {
  readonly version: number

  constructor(readonly options: CodecOptions) {
    this.version = options.version ?? Infinity
  }

  writing<R>(use: (writer: BitWriter) => R): R {
    return attempt(use, new BitWriter(this.options), undefined, interpreter)
  }

  reading<R>(use: (reader: BitReader) => R, bytes: Uint8Array = new Uint8Array(0)): R {
    const reader = new BitReader(bytes, { ...this.options, version: this.version })
    return attempt(use, reader, undefined, interpreter)
  }

  /** The probe for a frame's child, under the version that the frame writes it in. */
  inside(frame: FrameNode, value?: unknown): Probe {
    if (!frame.setsVersion) return this
    let version: number | undefined = this.version
    try {
      this.writing((writer) => frame.write(writer, value, (inner) => (version = inner.activeVersion)))
    } catch {
      // A frame may well refuse to be left empty.
    }
    return new Probe({ ...this.options, version })
  }
}
