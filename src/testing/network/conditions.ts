import { demand, demandInteger, show } from '../../bits/fault.js'

/** How badly a simulated network treats packets, in each direction. Times are in ticks. */
export interface NetworkConditions {
  /** The share of packets that are lost, 0 to 1. Default: 0. */
  readonly loss?: number | undefined
  /** The mean number of packets lost in a row, to make losses cluster. The overall rate is still `loss`. Default: 1. */
  readonly burst?: number | undefined
  /** How long every packet takes, one way. With 0, it can be received at once. Default: 0. */
  readonly delay?: number | undefined
  /** Each packet takes from 0 to this many ticks longer, so later ones may overtake it. Default: 0. */
  readonly jitter?: number | undefined
  /** The share of packets that arrive twice, 0 to 1. Default: 0. */
  readonly repeats?: number | undefined
  /** The share of packets that are held back for a further 1 to 4 ticks, 0 to 1. Default: 0. */
  readonly reordering?: number | undefined
  /** The bytes that each channel carries in a tick. The rest wait, and with 0 all do. Default: `Infinity`. */
  readonly rate?: number | undefined
  /**
   * The bytes that may wait for the `rate` in each unreliable channel. A packet that does not fit is dropped.
   * Default: `Infinity`.
   */
  readonly queue?: number | undefined
}

export type Conditions = { readonly [Name in keyof NetworkConditions]-?: number }

export const PERFECT: Conditions = {
  loss: 0,
  burst: 1,
  delay: 0,
  jitter: 0,
  repeats: 0,
  reordering: 0,
  rate: Infinity,
  queue: Infinity,
}

/** `current` with the given conditions replaced. A misspelt name is refused, or a test would pass too easily. */
export function withChanges(current: Conditions, changes: NetworkConditions, caller: string): Conditions {
  const next: Record<string, number> = { ...current }
  for (const [name, value] of Object.entries(changes) as [string, number | undefined][]) {
    demand(Object.hasOwn(PERFECT, name), caller, `there is no condition ${show(name)}`)
    if (value === undefined) continue
    if (name === 'delay' || name === 'jitter') {
      demandInteger(caller, name, value, 0)
    } else if (name === 'rate' || name === 'queue') {
      const isByteCount = value === Infinity || (Number.isSafeInteger(value) && value >= 0)
      demand(isByteCount, caller, `${name} must be an integer of at least 0, or Infinity, got ${show(value)}`)
    } else if (name === 'burst') {
      demand(Number.isFinite(value) && value >= 1, caller, `burst must be at least 1, got ${show(value)}`)
    } else {
      const isShare = typeof value === 'number' && value >= 0 && value <= 1
      demand(isShare, caller, `${name} must be from 0 to 1, got ${show(value)}`)
    }
    next[name] = value
  }
  return next as Conditions
}
