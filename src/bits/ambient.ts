import { MAX_BYTES, NO_OPTIONS, type CodecOptions, type Endian, type ReferenceResolver } from './options.js'

/** @internal A value that an enclosing part has made known to everything inside it. */
interface Binding {
  readonly key: unknown
  readonly value: unknown
  readonly outer: Binding | undefined
}

/**
 * @internal All that a part inherits from the call and from the parts around it. A part that changes any of it
 * gives the cursor a changed copy, and puts the original back afterwards.
 */
export class Ambient {
  version: number | undefined
  /** Inside a `versioned` part, which has checked the version. */
  isVersioned: boolean
  /** The byte order of values that do not state their own. */
  bigEndian: boolean
  maxDepth: number
  maxItems: number
  maxEmptyItems: number
  maxBytes: number
  references: ReferenceResolver | undefined
  bindings: Binding | undefined
  /** How to undo each change made to a bound value, oldest first. A failed read or write undoes its own. */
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

/** @internal A call without options. A reader has no version unless it is given one. */
export const READING = /* @__PURE__ */ new Ambient()
/** @internal A writer takes the newest. */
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
