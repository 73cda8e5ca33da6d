import type { MapNode } from './node.js'

/** What a `map` node does with its child's value. */
export type Conversion =
  /** Any two functions, of which nothing is known: `imap`. */
  | 'general'
  /** Replaces a value with the canonical one of its equivalent forms, which is what the wire holds. */
  | 'normalized'
  /** A test that leaves the value as it is. */
  | 'refinement'
  /** Fields as an instance of a class. */
  | 'instance'
  | 'map'
  | 'set'
  | 'record'
  /** A list whose keys are checked for repeats. */
  | 'keyed'
  /** Four numbers that are a rotation. */
  | 'quaternion'
  /** A case of a tagged union, which gains the property that names it. */
  | 'case'
  /** A union's unknown tag and the body after it, as one object. */
  | 'fallback'
  /** A bigint as a number. */
  | 'number'
  /** An id as the object that it stands for. */
  | 'reference'
  /** An old layout's value as today's. */
  | 'migration'
  /** The default of a field that this version does not have. */
  | 'absent'
  /** A field that is on the wire, but no longer in the value. */
  | 'removed'

export interface ConversionTraits {
  /** The functions are the user's, so nothing can be assumed about their results. */
  readonly isOpaque?: true
  /** An equivalent value may arrive in place of the one that was sent. */
  readonly isLoose?: true
  /** The value is the child's own, and only tested. */
  readonly isTest?: true
  /**
   * Every part of the value survives decoding and encoding again, so a delta need not check that it does.
   * Stored deltas rely on this.
   */
  readonly isFaithful?: true
  /** The child's fields are there under the same names. */
  readonly keepsFields?: true
  /** The value is a class instance or a dictionary, so `tagged` cannot add its key to it. */
  readonly isSealed?: true
  /** A delta sends the whole new value, because comparing it with the old one would gain nothing. */
  readonly isAtomic?: true
  /** The functions expect today's value, and not that of an older layout inside. */
  readonly needsCurrentValue?: true
  /** What a trace calls it, in place of the child's type. */
  readonly label?: string
}

const TRAITS: Readonly<Record<Conversion, ConversionTraits>> = {
  general: { isOpaque: true, needsCurrentValue: true },
  normalized: { isOpaque: true, isLoose: true, needsCurrentValue: true },
  refinement: { isTest: true, isFaithful: true, keepsFields: true, needsCurrentValue: true },
  instance: { keepsFields: true, isSealed: true },
  map: { isFaithful: true, isSealed: true, label: 'mapOf' },
  set: { isFaithful: true, isSealed: true, label: 'setOf' },
  record: { isSealed: true, label: 'recordOf' },
  keyed: { isFaithful: true },
  quaternion: { isFaithful: true },
  case: { isFaithful: true, keepsFields: true },
  fallback: { isFaithful: true },
  number: { isFaithful: true },
  reference: { isAtomic: true },
  migration: { needsCurrentValue: true },
  absent: { label: 'default' },
  removed: {},
}

export function traitsOf({ conversion }: MapNode): ConversionTraits {
  return TRAITS[conversion]
}

/** The function of a conversion that changes nothing. Compiled code leaves it out. */
export function unchanged(value: unknown): unknown {
  return value
}
