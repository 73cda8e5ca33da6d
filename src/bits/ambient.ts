import { MAX_BYTES, NO_OPTIONS, type CodecOptions, type Endian, type ReferenceResolver } from './options.js'

/**
 * @internal A key and value, such as a context or a detached length, that is visible to all codecs inside the one that
 * bound it.
 */
interface Binding {
  readonly key: unknown
  readonly value: unknown
  readonly outer: Binding | undefined
}

/**
 * @internal The settings that a codec inherits from the call and from the codecs around it. A codec that changes one
 * gives the cursor a modified copy, and restores the original afterwards.
 */
export class Ambient {
  version: number | undefined
  /** True inside a `versioned` codec, which has already checked the version. */
  isVersioned: boolean
  /** The byte order of values that do not state their own. */
  bigEndian: boolean
  maxDepth: number
  maxItems: number
  maxEmptyItems: number
  maxBytes: number
  references: ReferenceResolver | undefined
  bindings: Binding | undefined
  /**
   * An undo log of the changes made to bound values, oldest first. A failed read or write rolls back its own entries.
   */
  journal: (() => void)[] | undefined

  /** A copy of `outer`, or the defaults, with `options` in place of its own settings. */
  constructor(outer?: Ambient, options: CodecOptions = NO_OPTIONS) {
    this.version = options.version ?? outer?.version
    this.isVersioned = options.version === undefined && outer?.isVersioned === true
    this.bigEndian = outer?.bigEndian === true
    this.maxDepth = options.maxDepth ?? outer?.maxDepth ?? 1000
    this.maxItems = options.maxItems ?? outer?.maxItems ?? 2 ** 26
    this.maxEmptyItems = options.maxEmptyItems ?? outer?.maxEmptyItems ?? 2 ** 16
    this.maxBytes = options.maxBytes ?? outer?.maxBytes ?? MAX_BYTES
    this.references = options.references ?? outer?.references
    this.bindings = outer?.bindings
    this.journal = outer?.journal
  }
}

/** @internal The defaults for decoding. There is no version unless the call gives one. */
export const READING = /* @__PURE__ */ new Ambient()
/** @internal The defaults for encoding, which uses the newest version. */
export const WRITING = /* @__PURE__ */ new Ambient(undefined, { version: Infinity })

/** @internal */
export function under(outer: Ambient, options: CodecOptions | undefined): Ambient {
  return options && options !== NO_OPTIONS ? new Ambient(outer, options) : outer
}

/** @internal */
export function inByteOrder(outer: Ambient, endian: Endian): Ambient {
  if (outer.bigEndian === (endian === 'big')) return outer
  const inner = new Ambient(outer)
  inner.bigEndian = !outer.bigEndian
  return inner
}

/** @internal */
export function inVersion(outer: Ambient, version: number, isVersioned: boolean): Ambient {
  const inner = new Ambient(outer)
  inner.version = version
  inner.isVersioned = isVersioned
  return inner
}

/** @internal */
export function withBinding(outer: Ambient, key: unknown, value: unknown): Ambient {
  const inner = new Ambient(outer)
  inner.bindings = { key, value, outer: outer.bindings }
  inner.journal ??= []
  return inner
}

/** @internal The innermost value bound to `key`, if there is one. */
export function boundValue({ bindings }: Ambient, key: unknown): unknown {
  while (bindings && bindings.key !== key) bindings = bindings.outer
  return bindings?.value
}

/** @internal Changes a property of a bound value, in a way that a failed read or write can undo. */
export function setUndoably<T, K extends keyof T>(ambient: Ambient, target: T, key: K, value: T[K]): void {
  const before = target[key]
  ambient.journal!.push(() => (target[key] = before))
  target[key] = value
}
