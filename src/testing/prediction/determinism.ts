import fc from 'fast-check'
import { demandInteger } from '../../bits/fault.js'
import { isVisible, OWNER } from '../../replication/components/audience.js'
import type { InputMessage, PredictionRule } from '../../replication/prediction/api.js'
import type { State } from '../../replication/prediction/rounding.js'
import { ruleOf, type Rule } from '../../replication/prediction/rule.js'
import type { Codec } from '../../runtime/codec.js'
import { knownOptions } from '../../runtime/options.js'
import { asReceived } from '../../runtime/queries.js'
import { arbitrary, type Override } from '../arbitrary/arbitrary.js'
import { alike } from '../laws/alike.js'
import { printed } from '../laws/violation.js'

/** Settings for {@link checkDeterminism}. */
export interface DeterminismOptions {
  /** How many states and inputs to try. Default: 200. */
  readonly runs?: number | undefined
  /** Default: 1. */
  readonly seed?: number | undefined
  /** Generators for parts of the state or the input, as for `arbitrary`, such as to keep a player near a wall. */
  readonly overrides?: readonly Override[] | undefined
}

/** What a step left, or what it threw. */
type Outcome = { readonly state: State } | { readonly thrown: string }

/**
 * Throws unless a rule's `step` gives the server and the client the same result. It finds chance, clocks, state that is
 * kept between calls, reads of what the owner is not sent, and changes to fields that are not listed.
 *
 * @example checkDeterminism(movement)
 */
export function checkDeterminism(rule: PredictionRule, options: DeterminismOptions = {}): void {
  const caller = 'checkDeterminism'
  const checked = ruleOf(rule, undefined, caller)
  const { runs = 200, seed = 1, overrides } = knownOptions(options, caller, ['runs', 'seed', 'overrides'])
  demandInteger(caller, 'runs', runs, 1)
  const stateCodec = checked.protocol.components[checked.type]!.codec as Codec<State>
  const inputCodec = (checked.protocol.toServer[checked.input] as InputMessage).input as Codec<unknown>
  const [copyState, copyInput] = [asReceived(stateCodec), asReceived(inputCodec)]
  const pairs = fc.tuple(arbitrary(stateCodec, { overrides }), arbitrary(inputCodec, { overrides }))
  const samples = fc.sample(pairs, { numRuns: runs, seed })

  const fail = (problem: string, at: number): never => {
    const [state, input] = samples[at]!
    const facts = `state: ${printed(copyState(state))}\n  input: ${printed(copyInput(input))}\n  seed: ${seed}`
    throw new Error(`${caller}: step ${problem}\n  ${facts}`)
  }
  const outcomeOf = (at: number): Outcome => {
    const state = copyState(samples[at]![0])
    let unsent: string | undefined
    try {
      checked.step(
        watched(state, checked, (key) => (unsent ??= key)),
        copyInput(samples[at]![1]),
      )
    } catch (thrown) {
      if (unsent === undefined) return { thrown: String(thrown) }
    }
    if (unsent !== undefined) fail(`reads ${unsent}, which the owner's client does not have`, at)
    return { state }
  }

  const first = atTime(0, () => samples.map((_, at) => outcomeOf(at)))
  if (first.every((outcome) => 'thrown' in outcome)) fail(`always throws: ${first[0]!.thrown}`, 0)
  first.forEach((outcome, at) => {
    const stray = 'state' in outcome && strayChange(checked, copyState(samples[at]![0]), outcome.state)
    if (stray) fail(`changes ${stray}, which is not in its fields`, at)
  })
  // In another order, since a client replays inputs that the server applies once.
  atTime(1e9, () => {
    for (let at = samples.length - 1; at >= 0; at--) {
      const difference = differenceOf(checked, first[at]!, outcomeOf(at))
      if (difference) fail(`is not deterministic: ${difference}`, at)
    }
  })
}

/** Wraps the state, and reports each read of a field that the owner's client is not sent. */
function watched(state: State, { component }: Rule, onUnsent: (key: string) => void): State {
  const sent = new Set(component.fields.filter((field) => isVisible(field, OWNER)).map(({ key }) => key))
  return new Proxy(state, {
    get(target, key) {
      if (typeof key === 'string' && !sent.has(key) && !(key in Object.prototype)) onUnsent(key)
      return Reflect.get(target, key)
    },
  })
}

function strayChange({ component, predictedFields }: Rule, before: State, after: State): string | undefined {
  return component.fields.find(
    (field) => !predictedFields.includes(field) && !alike(before[field.key], after[field.key]),
  )?.key
}

function differenceOf({ predictedFields }: Rule, a: Outcome, b: Outcome): string | undefined {
  if (!('state' in a && 'state' in b))
    return alike(a, b) ? undefined : 'it threw only once, or something else'
  const field = predictedFields.find(({ key }) => !alike(a.state[key], b.state[key]))
  return field && `${field.key} was ${printed(a.state[field.key])}, and then ${printed(b.state[field.key])}`
}

/** Runs `work` with fake clocks that advance on every read. Two reads of a real clock may give the same millisecond. */
function atTime<R>(offset: number, work: () => R): R {
  const clocks = [Date, (globalThis as { performance?: { now(): number } }).performance ?? Date]
  const originals = clocks.map((clock) => Object.getOwnPropertyDescriptor(clock, 'now'))
  let time = offset
  for (const clock of clocks)
    Reflect.defineProperty(clock, 'now', { value: () => (time += 16.5), configurable: true })
  try {
    return work()
  } finally {
    clocks.forEach((clock, at) => {
      const original = originals[at]
      if (original) Reflect.defineProperty(clock, 'now', original)
      else Reflect.deleteProperty(clock, 'now')
    })
  }
}
