import type { AnyCodec } from '../../runtime/codec.js'
import { nodeOf } from '../../runtime/make.js'
import { ClosureReader } from './closures.js'
import { codeOf } from './code.js'
import { declarationsOf } from './declarations.js'
import { Library } from './library.js'

export interface Standalone {
  /** A JavaScript module that imports nothing. It is not yet minified. */
  readonly code: string
  readonly declarations: string
}

/** Writes codecs, by the names to export them under, as a module that needs no library. Throws if one cannot go there. */
export function standalone(codecs: Readonly<Record<string, AnyCodec>>): Standalone {
  const roots = Object.entries(codecs).map(([name, codec]) => [name, nodeOf(codec, 'standalone')] as const)
  const reader = new ClosureReader()
  try {
    return { code: codeOf(roots, new Library(reader)), declarations: declarationsOf(roots) }
  } finally {
    reader.close()
  }
}
