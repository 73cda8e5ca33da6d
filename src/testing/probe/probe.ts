import type { CodecOptions } from '../../bits/options.js'
import { BitReader } from '../../bits/reader.js'
import { BitWriter } from '../../bits/writer.js'
import type { Backend } from '../../core/backend.js'
import { interpreter } from '../../core/interpreter/index.js'
import { attempt } from '../../core/job.js'
import type { FrameNode } from '../../core/node.js'
import { selfContained } from './detached.js'

/** Runs a node's functions outside any call. It interprets, so it compiles nothing. Failures are `Fault`s. */
export class Probe {
  constructor(
    readonly options: CodecOptions,
    readonly version = options.version ?? Infinity,
    private readonly versionScopes = 0,
    readonly backend: Backend = interpreter,
  ) {}

  /** The same for two probes of one call exactly when they behave alike. */
  get key(): string {
    return `${this.version} ${this.versionScopes > 0} ${this.backend === interpreter}`
  }

  writing<R>(use: (writer: BitWriter) => R): R {
    return this.run(use, new BitWriter(this.options))
  }

  reading<R>(use: (reader: BitReader) => R, bytes: Uint8Array = new Uint8Array(0)): R {
    return this.run(use, new BitReader(bytes, this.options))
  }

  /** The probe for a frame's child, under the version that the frame writes it in. */
  inside(frame: FrameNode): Probe {
    const { options, backend } = this
    if (frame.description.type === 'withLengths') {
      return new Probe(options, this.version, this.versionScopes, selfContained)
    }
    if (!frame.setsVersion) return this
    let inner: Probe | undefined
    const look = ({ activeVersion, versionScopes }: BitWriter): void => {
      inner = new Probe(options, activeVersion, versionScopes, backend)
    }
    try {
      this.writing((writer) => frame.write(writer, undefined, look))
    } catch {
      // A frame that refuses this version will refuse every value too, and say why.
    }
    return inner ?? this
  }

  private run<C extends BitReader | BitWriter, R>(use: (cursor: C) => R, cursor: C): R {
    cursor.activeVersion = this.version
    cursor.versionScopes = this.versionScopes
    return attempt(use, cursor, undefined, this.backend)
  }
}
