import { demand, demandInteger, show, toError, within } from '../../bits/fault.js'
import { nodeOf } from '../../runtime/make.js'
import { knownOptions } from '../../runtime/options.js'
import { Failures, Listeners } from '../connection/listeners.js'
import { asWorldFault } from '../connection/values.js'
import type { AnyBlend } from '../interpolation/blend.js'
import { interpolator } from '../interpolation/interpolator.js'
import type { Client } from '../world/api/client.js'
import type { EntityType, Protocol } from '../world/api/protocol.js'
import { BlockFormat } from '../world/blocks/block.js'
import { internalsOf } from '../world/client/internals.js'
import type { Mirror } from '../world/client/mirror.js'
import type { Replica } from '../world/client/replica.js'
import type { InputMessage, OwnedState, Prediction, PredictionOptions, PredictionRule } from './api.js'
import { MAX_COPIES, partsOfTick } from './inputs.js'
import type { State } from './rounding.js'
import { ruleOf } from './rule.js'
import { Run } from './run.js'
import { Smoothing } from './smoothing.js'

/** Inputs that stay unacknowledged in a pause are sent again this often, or the entity would stay in the wrong place. */
const REMINDER_TICKS = 32

/**
 * Moves the client's own entity by its inputs at once, and keeps that in step with the server.
 *
 * @example
 * const me = createPrediction(client, movement, { playback })
 * me.push(readKeys()) // once a tick
 * draw(me.smoothed())
 */
export function createPrediction<P extends Protocol, Type extends EntityType<P>, Input>(
  client: Client<P>,
  rule: PredictionRule<Protocol, Type, Input>,
  options?: PredictionOptions<NoInfer<OwnedState<P, Type>>>,
): Prediction<OwnedState<P, Type>, Input>
export function createPrediction(
  client: Client,
  given: PredictionRule,
  options: PredictionOptions<unknown> = {},
): Prediction<unknown, unknown> {
  const caller = 'createPrediction'
  const internals = internalsOf(client, caller)
  const rule = ruleOf(given, client.protocol.fingerprint, caller)
  const { playback, id, smoothingTicks = 6, blend } = knownOptions(options, caller, OPTIONS)
  demandInteger(caller, 'smoothingTicks', smoothingTicks, 0)
  if (id !== undefined) demandInteger(caller, 'id', id, 1)
  demand(
    !playback || typeof playback.shownTick === 'number',
    caller,
    `expected a playback, got ${show(playback)}`,
  )
  demand(!blend || typeof blend === 'function', caller, `blend must be a function, got ${show(blend)}`)
  const format = new BlockFormat(nodeOf((client.protocol.toServer[rule.input] as InputMessage).input, caller))
  const ownBlend = blend ?? (interpolator(client.protocol.components[rule.type]!) as AnyBlend)
  const corrections = new Listeners<State, State>()
  let run: Run | undefined
  let smoothing: Smoothing | undefined
  let isStopped = false
  /** Since the latest input: the ticks, how often it has been sent, and after how many ticks it last was. */
  let idleTicks = 0
  let copies = 0
  let sentAt = 0
  /** Some entity may have become the client's own since the last search. */
  let mayHaveEntity = true

  function replicaOf(mirror: Mirror | undefined, entityId: number): Replica | undefined {
    const replica = mirror?.store.replicas[mirror.store.numbers.get(entityId) ?? -1]
    return replica?.entity?.owned && replica.entity.type === rule.type ? replica : undefined
  }

  function findReplica(mirror: Mirror | undefined): Replica | undefined {
    if (id !== undefined) return replicaOf(mirror, id)
    if (!mayHaveEntity) return undefined
    mayHaveEntity = false
    for (const entity of client.entities.values())
      if (entity.owned && entity.type === rule.type) return replicaOf(mirror, entity.id)
    return undefined
  }

  /** Takes in the client's newest state of the entity. */
  function follow(): void {
    const { mirror } = internals
    const replica = run && run.mirror === mirror ? replicaOf(mirror, run.id) : undefined
    if (!replica) {
      mayHaveEntity ||= run !== undefined
      const found = isStopped ? undefined : findReplica(mirror)
      run = found && new Run(rule, format, mirror!, found)
      smoothing = undefined
      return
    }
    const before = run!.state
    if (!run!.reconcile(replica)) return
    smoothing?.correct(before)
    const thrown = new Failures()
    corrections.call(thrown, run!.state, before)
    thrown.rethrowFirst()
  }

  function send(from: Run): void {
    copies++
    sentAt = idleTicks
    // A server collects inputs only from its first `applyInputs` on, so even a reliable link may lose the first.
    const isSure = client.transport === 'reliable' && from.isAnswered
    client.send(rule.input, from.batch(isSure ? 1 : MAX_COPIES) as never)
  }

  /** The last inputs before a pause have no later ones to repeat them. */
  function repeat(ticks: number): void {
    idleTicks += ticks
    const isEager = copies < MAX_COPIES && client.transport === 'unreliable'
    const isDue = isEager ? idleTicks > copies + 0.5 : idleTicks >= sentAt + REMINDER_TICKS
    if (isDue && run && run.pendingCount > 0 && client.connected) send(run)
  }

  const noteCandidate = ({ owned }: { readonly owned: boolean }): void => void (mayHaveEntity ||= owned)
  const stops = [
    client.onSpawn(rule.type, noteCandidate),
    client.onChange(rule.type, noteCandidate),
    client.onPacket(follow),
  ]
  internals.frameEnds.add(repeat)
  follow()

  return {
    get state() {
      return run?.state
    },
    get id() {
      return run?.id
    },
    get pendingInputs() {
      return run?.pendingCount ?? 0
    },
    push(input) {
      const rounded = roundedInput(format, input, rule.input)
      if (!run || !client.connected || run.mirror !== internals.mirror) return false
      // A playback has no tick until it has shown something.
      const seenAt = partsOfTick(Number.isFinite(playback?.shownTick) ? playback!.shownTick : client.tick)
      const before = run.state
      const block = run.push(rounded, seenAt)
      smoothing?.step(before, block)
      idleTicks = copies = 0
      send(run)
      return true
    },
    smoothed(share = 1, next) {
      demand(
        typeof share === 'number' && share === share,
        'smoothed',
        `the share must be a number, got ${show(share)}`,
      )
      if (!run) return undefined
      smoothing ??= new Smoothing(run, ownBlend, smoothingTicks)
      if (next === undefined || !client.connected) return smoothing.at(share)
      return smoothing.ahead(share, format.encode(roundedInput(format, next, rule.input)))
    },
    onCorrection: (listener) => corrections.add(listener, 'onCorrection'),
    stop() {
      isStopped = true
      internals.frameEnds.delete(repeat)
      run = undefined
      for (const stop of stops) stop()
    },
  }
}

const OPTIONS = ['playback', 'id', 'smoothingTicks', 'blend'] as const

/** A copy, so that the game may reuse its object. Throws `CodecError`. */
function roundedInput(format: BlockFormat, input: unknown, name: string): unknown {
  try {
    return format.decode(format.encode(input))
  } catch (thrown) {
    throw toError(within(asWorldFault(thrown), name))
  }
}
