import type { Codec } from '../../runtime/codec.js'
import { engines } from '../../runtime/engines.js'
import { isCodec } from '../../runtime/options.js'
import { ClosureReader } from './closures.js'
import { codeOf } from './code.js'
import { declarationsOf } from './declarations.js'
import { Library } from './library.js'

export interface Standalone {
  /** A JavaScript module that imports nothing. */
  readonly code: string
  readonly declarations: string
  /** The exports that it does not have. */
  readonly skipped: readonly { readonly name: string; readonly reason: string }[]
}

/** Turns the codecs among a module's exports into a module that needs no library. Throws if one cannot go there. */
export function standalone(exports: Readonly<Record<string, unknown>>): Standalone {
  const all = Object.entries(exports).sort(([a], [b]) => (a < b ? -1 : 1))
  const codecs = all.filter((entry): entry is [string, Codec<unknown>] => isCodec(entry[1]))
  const skipped = all
    .filter(([, value]) => !isCodec(value))
    .map(([name, value]) => ({ name, reason: whyNot(value) }))
  if (codecs.length === 0) throw new Error('the module exports no codec, and only codecs can be standalone')
  for (const [name, codec] of codecs)
    if (codec.engines !== engines)
      throw new Error(`${name} was not made by the copy of bitloom that this command is from`)
  const roots = codecs.map(([name, { node }]) => [name, node] as const)
  const reader = new ClosureReader()
  try {
    return { code: codeOf(roots, new Library(reader)), declarations: declarationsOf(roots), skipped }
  } finally {
    reader.close()
  }
}

function whyNot(value: unknown): string {
  const { codec, components } = Object(value) as Record<string, unknown>
  if (isCodec(codec)) return 'it is not a codec, but you can export its .codec'
  return components ? 'a protocol needs the library' : 'it is not a codec'
}
