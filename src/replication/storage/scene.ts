import type { AnyBlend } from '../interpolation/blend.js'
import type { StoredEntity } from './entities.js'
import type { Timeline } from './timeline.js'
import type { State, StateReader } from './upgrade.js'

/** How the entities of one stored type are shown. */
export interface ShownType {
  readonly name: string
  readonly read: StateReader
  readonly blend: AnyBlend
}

interface ShownEntity {
  readonly id: number
  readonly type: string
  readonly state: unknown
  readonly owner: string | undefined
  readonly team?: string
}

interface Decoded {
  readonly entity: StoredEntity
  readonly state: State
}

/** A replay's entities as values, at any time. Only those that differ from the time shown before are decoded. */
export class Scene {
  readonly entities = new Map<number, ShownEntity>()
  /** By id: the state at the whole tick, and the next one for those that are blended. */
  private readonly current = new Map<number, Decoded>()
  private upcoming = new Map<number, Decoded>()

  /** `types` is by the catalog's type, with `undefined` for one that is dropped. */
  constructor(
    private readonly timeline: Timeline,
    private readonly types: readonly (ShownType | undefined)[],
  ) {}

  /** If it throws, `entities` is as it was. */
  show(time: number): void {
    const { timeline, types } = this
    const tick = Math.floor(time)
    timeline.moveTo(tick)
    const upcoming = new Map<number, Decoded>()
    for (const entity of time > tick ? timeline.changingAt(tick + 1) : [])
      if (types[entity.type] && timeline.entities.get(entity.id)?.type === entity.type)
        upcoming.set(entity.id, this.decode(entity))
    const gone: number[] = []
    const staged: [Decoded, ShownEntity][] = []
    for (const id of new Set([...timeline.touched, ...this.upcoming.keys(), ...upcoming.keys()])) {
      const entity = timeline.entities.get(id)
      const type = entity && types[entity.type]
      if (!type) {
        gone.push(id)
        continue
      }
      const from = this.decode(entity)
      const to = upcoming.get(id)
      const state = to ? type.blend(from.state, to.state, time - tick) : from.state
      const { owner, team } = entity
      staged.push([from, { id, type: type.name, state, owner, ...(team !== undefined && { team }) }])
    }
    for (const id of gone) {
      this.entities.delete(id)
      this.current.delete(id)
    }
    for (const [from, shown] of staged) {
      this.entities.set(shown.id, shown)
      this.current.set(shown.id, from)
    }
    this.upcoming = upcoming
    timeline.touched.clear()
  }

  private decode(entity: StoredEntity): Decoded {
    const [current, upcoming] = [this.current.get(entity.id), this.upcoming.get(entity.id)]
    if (current?.entity === entity) return current
    if (upcoming?.entity === entity) return upcoming
    const earlier = current?.entity.type === entity.type ? current : undefined
    return { entity, state: this.types[entity.type]!.read(entity, earlier) }
  }
}
