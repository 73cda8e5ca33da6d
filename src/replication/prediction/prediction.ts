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
import { PredictedEntity } from './predicted-entity.js'
import { Smoothing } from './smoothing.js'

/**
 * While no new inputs are pushed, unacknowledged ones are resent this often. Otherwise a loss would leave the entity in
 * the wrong place.
 */
const RESEND_TICKS = 32

/**
 * Client-side prediction. It applies each input to the client's own entity at once, and reconciles the result with the
 * server's states.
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
  let predictedEntity: PredictedEntity | undefined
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

  /** Finds the owned entity, and reconciles the prediction with its newest state from the server. */
  function follow(): void {
    const { mirror } = internals
    const replica =
      predictedEntity && predictedEntity.mirror === mirror ? replicaOf(mirror, predictedEntity.id) : undefined
    if (!replica) {
      mayHaveEntity ||= predictedEntity !== undefined
      const found = isStopped ? undefined : findReplica(mirror)
      predictedEntity = found && new PredictedEntity(rule, format, mirror!, found)
      smoothing = undefined
      return
    }
    const before = predictedEntity!.state
    if (!predictedEntity!.reconcile(replica)) return
    smoothing?.correct(before)
    const thrown = new Failures()
    corrections.call(thrown, predictedEntity!.state, before)
    thrown.rethrowFirst()
  }

  function send(from: PredictedEntity): void {
    copies++
    sentAt = idleTicks
    // A server collects inputs only from its first `applyInputs` on, so even a reliable link may lose the first.
    const isSure = client.transport === 'reliable' && from.isAnswered
    client.send(rule.input, from.batch(isSure ? 1 : MAX_COPIES) as never)
  }

  /** Resends the last inputs before a pause, since no later message will carry them. */
  function repeat(ticks: number): void {
    idleTicks += ticks
    const isEager = copies < MAX_COPIES && client.transport === 'unreliable'
    const isDue = isEager ? idleTicks > copies + 0.5 : idleTicks >= sentAt + RESEND_TICKS
    if (isDue && predictedEntity && predictedEntity.pendingCount > 0 && client.connected)
      send(predictedEntity)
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
      return predictedEntity?.state
    },
    get id() {
      return predictedEntity?.id
    },
    get pendingInputs() {
      return predictedEntity?.pendingCount ?? 0
    },
    push(input) {
      const rounded = roundedInput(format, input, rule.input)
      if (!predictedEntity || !client.connected || predictedEntity.mirror !== internals.mirror) return false
      // A playback has no tick until it has shown something.
      const seenAt = partsOfTick(Number.isFinite(playback?.shownTick) ? playback!.shownTick : client.tick)
      const before = predictedEntity.state
      const block = predictedEntity.push(rounded, seenAt)
      smoothing?.step(before, block)
      idleTicks = copies = 0
      send(predictedEntity)
      return true
    },
    smoothed(share = 1, next) {
      demand(
        typeof share === 'number' && share === share,
        'smoothed',
        `the share must be a number, got ${show(share)}`,
      )
      if (!predictedEntity) return undefined
      smoothing ??= new Smoothing(predictedEntity, ownBlend, smoothingTicks)
      if (next === undefined || !client.connected) return smoothing.at(share)
      return smoothing.ahead(share, format.encode(roundedInput(format, next, rule.input)))
    },
    onCorrection: (listener) => corrections.add(listener, 'onCorrection'),
    stop() {
      isStopped = true
      internals.frameEnds.delete(repeat)
      predictedEntity = undefined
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
