import { within, type Fault } from '../../bits/fault.js'
import type { BitString } from '../../runtime/aside.js'
import { AUDIENCE_COUNT } from '../components/audience.js'
import type { Protocol } from '../world/api/protocol.js'
import { CHUNK_SHIFT, lowestBit } from '../world/masks.js'
import type { Entity } from '../world/server/entity.js'
import type { World } from '../world/server/world.js'
import { readState } from '../world/state-reader.js'
import { storedFieldsOf } from './catalog.js'
import { inEntity, type StoredEntity } from './entities.js'
import type { Changes } from './frames.js'
import { valueWriter, type ValueWriter } from './values.js'

interface TrackedField {
  readonly key: string
  readonly isInitialOnly: boolean
  readonly write: ValueWriter
}

/** Finds how a world differs from what has been recorded of it. */
export class Tracker {
  /** As the replay has them so far. The recorder applies the changes that it writes. */
  readonly recorded = new Map<number, StoredEntity>()
  /** Why an entity was left out: it has no state that both encodes and decodes at this end. */
  fault: Fault | undefined
  private readonly fieldsByType: readonly (readonly TrackedField[])[]

  constructor(
    private readonly world: World,
    { components }: Protocol,
  ) {
    this.fieldsByType = Object.values(components).map((component) =>
      storedFieldsOf(component).map(({ key, node, condition }) => ({
        key,
        isInitialOnly: condition === 'initialOnly',
        write: valueWriter(node),
      })),
    )
  }

  /** Reads every entity. */
  allChanges(): Changes {
    return this.changesOf(this.world.entities.values())
  }

  /** Reads only those that the latest tick spawned, reassigned or found changed. */
  latestChanges(): Changes {
    const { spawned, reassigned, changed, changedCount, bySlot } = this.world
    const touched = new Set([...spawned, ...reassigned])
    for (let chunk = 0; changedCount > 0 && chunk * AUDIENCE_COUNT < changed.length; chunk++) {
      let mask = 0
      for (let audience = 0; audience < AUDIENCE_COUNT; audience++)
        mask |= changed[chunk * AUDIENCE_COUNT + audience]!
      for (; mask !== 0; mask &= mask - 1) touched.add(bySlot[(chunk << CHUNK_SHIFT) | lowestBit(mask)]!)
    }
    return this.changesOf(touched)
  }

  private changesOf(entities: Iterable<Entity>): Changes {
    const { world, recorded } = this
    const spawned: StoredEntity[] = []
    const updated: StoredEntity[] = []
    for (const entity of entities) {
      const { id, owner, team } = entity
      if (!world.entities.has(id)) continue
      const last = recorded.get(id)
      let values: BitString[]
      try {
        values = this.valuesOf(entity, last?.values)
      } catch (thrown) {
        // This runs inside `tick`, which must go on.
        this.fault ??= inEntity(thrown, entity.table.layout.name, id)
        continue
      }
      const stored = { id, type: entity.table.layout.index, owner, team, values }
      if (!last) spawned.push(stored)
      else if (
        last.owner !== owner ||
        last.team !== team ||
        values.some((value, at) => value !== last.values[at])
      )
        updated.push(stored)
    }
    const removed = world.despawned.map(({ id }) => id).filter((id) => recorded.has(id))
    return { removed, spawned, updated: updated.sort((a, b) => a.id - b.id) }
  }

  private valuesOf(entity: Entity, last: readonly BitString[] | undefined): BitString[] {
    return this.fieldsByType[entity.table.layout.index]!.map(({ key, isInitialOnly, write }, at) => {
      if (last && isInitialOnly) return last[at]!
      try {
        return write(entity.state[key], last?.[at])
      } catch (thrown) {
        // `tick` reports it, and the field keeps its last good value, as it does for clients.
        if (last) return last[at]!
        try {
          return write(this.lastGoodState(entity)[key])
        } catch {
          throw within(thrown, key)
        }
      }
    })
  }

  private lastGoodState({ slot, initial, table: { rows, layout } }: Entity): Record<string, unknown> {
    const row = this.world.history.current[slot]!
    const tracked = rows.blocksOf(row)
    const blocks = layout.fields.map(({ index }) => initial[index] ?? tracked[index])
    return readState(layout.fields, rows.cells, row * rows.stride, blocks)
  }
}
