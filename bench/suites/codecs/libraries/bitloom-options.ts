import { struct, type AnyCodec, type Codec, type CodecOptions } from 'bitloom'
import { since } from 'bitloom/replication'
import { warmBitloom } from '../../../harness/warm-bitloom.js'
import type { SetUp } from '../contender.js'
import type { Layout } from '../workloads.js'
import { contenderOf, snapshotFields } from './bitloom.js'

/** Each gives the plain snapshot's bytes. */
const settings = {
  limits: {
    options: { maxBytes: 1200, maxItems: 256, maxDepth: 16 },
    define: (layout: Layout): AnyCodec => struct(snapshotFields(layout)),
  },
  version: {
    options: { version: 2 },
    define: (layout: Layout): AnyCodec =>
      struct(snapshotFields(layout, (codec, byDefault) => since(2, codec, { default: byDefault }))),
  },
}

export type Setting = keyof typeof settings
export type Passing = 'with' | 'per-call'

/** The snapshot, with options that are built into its codec or passed to each call. */
export function setUpSnapshot(setting: Setting, passing: Passing): SetUp {
  return (_workload, layout) => {
    warmBitloom()
    const options: CodecOptions = settings[setting].options
    const codec = settings[setting].define(layout) as Codec<unknown>
    if (passing === 'with') return contenderOf(codec.with(options))
    return {
      ...contenderOf(codec),
      encode: (value) => codec.encode(value, options),
      encoderInto: (target) => (value) => codec.encodeInto(value, target, 0, options),
      decode: (bytes) => codec.decode(bytes, options),
    }
  }
}
