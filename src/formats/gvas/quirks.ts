import type { BitReader, BitWriter } from '../../index.js'
import { checkObject } from '../checks.js'

// A string or a NaN can be stored in several ways, but its value should be a plain string or number. So an unusual
// encoding, a quirk, is noted on the enclosing property under a key such as `string 2`: its kind and its index.

export type Quirks = Record<string, string>

type Kind = 'string' | 'NaN'

interface Scope extends Record<Kind, number> {
  /** The reader or writer in use. Any other is only peeking or measuring, so its strings and NaNs are not counted. */
  readonly cursor: BitReader | BitWriter
  quirks: Quirks | undefined
}

/** The innermost property or header that is being read or written. Each run starts afresh, so reruns agree. */
let current: Scope | undefined

function inScope<R>(scope: Scope, run: () => R): R {
  const outer = current
  current = scope
  try {
    return run()
  } finally {
    current = outer
  }
}

/** Reads an object, and adds the quirks of its strings and NaNs to it. `read` gives `undefined` for no object. */
export function readWithQuirks<T extends { quirks?: Quirks } | undefined>(
  reader: BitReader,
  read: () => T,
): T {
  const scope: Scope = { cursor: reader, quirks: undefined, string: 0, NaN: 0 }
  const value = inScope(scope, read)
  if (!scope.quirks) return value
  if (!value) return reader.fail('invalid_text', 'the final None is not in ASCII')
  value.quirks = scope.quirks
  return value
}

export function writeWithQuirks(writer: BitWriter, { quirks }: { quirks?: Quirks }, write: () => void): void {
  if (quirks !== undefined) writer.within('quirks', () => checkObject(quirks))
  inScope({ cursor: writer, quirks, string: 0, NaN: 0 }, write)
}

/** Counts a string or NaN that was read, and notes its quirk if it has one. */
export function noteQuirk(reader: BitReader, kind: Kind, quirk: string | undefined): void {
  if (current?.cursor !== reader) return
  const ordinal = current[kind]++
  if (quirk) (current.quirks ??= {})[`${kind} ${ordinal}`] = quirk
}

/** The quirk of the next string or NaN to be written. */
export function nextQuirk(writer: BitWriter, kind: Kind): string | undefined {
  return current?.quirks && current.cursor === writer
    ? current.quirks[`${kind} ${current[kind]++}`]
    : undefined
}

/** Whether the current property has quirks. If not, written strings need not be counted. */
export function hasQuirks(): boolean {
  return current?.quirks !== undefined
}
