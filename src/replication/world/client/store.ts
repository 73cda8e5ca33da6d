import { Queue } from '../../connection/queue.js'
import type { Audience } from '../../components/audience.js'
import type { ComponentLayout, WorldLayout } from '../layout.js'
import { rowValuesOf } from '../state-reader.js'
import { MAX_GAP } from '../wire/window.js'
import { MaskHistory } from './mask-history.js'
import type { ReplicaSchema, Replica } from './replica.js'
import { StoredRows } from './stored-rows.js'

/** A packet may be this many ticks behind the newest, by its settled tick, and still find its baselines. */
const LATE_TICKS = 16

/** The replicas and baselines that a client holds for one connection. */
export class Store {
  /** By entity number. A removed replica stays for a while, so that reordered packets can still be read. */
  readonly replicas: (Replica | undefined)[] = []
  /** By number: the tick of the latest removal. A spawn from before it is stale. */
  readonly removedAt: (number | undefined)[] = []
  /** The number of each id that is not removed. */
  readonly numbers = new Map<number, number>()
  readonly masks = new MaskHistory()
  tick = 0
  /** The oldest settled tick that a packet may have. */
  floor = -Infinity
  /** The largest gap between a delta's states. */
  readonly maxGap: number
  private readonly schemas: (ReplicaSchema | undefined)[][]
  private readonly rows: readonly StoredRows[]
  private readonly removed = new Queue<readonly [number: number, Replica]>()

  constructor(
    readonly layout: WorldLayout,
    readonly isReliable: boolean,
  ) {
    this.maxGap = isReliable ? 1 : MAX_GAP
    this.schemas = layout.components.map(() => [])
    this.rows = layout.components.map(({ laneCount, hasBlocks }) => new StoredRows(laneCount, hasBlocks))
  }

  schemaOf(component: ComponentLayout, audience: Audience): ReplicaSchema {
    const record = component.records[audience]!
    const rows = this.rows[component.index]!
    return (this.schemas[component.index]![audience] ??= {
      component,
      record,
      values: rowValuesOf(record.fields),
      rows,
    })
  }

  noteSettled(settledTick: number): void {
    const { removed, replicas } = this
    this.floor = Math.max(this.floor, settledTick - (this.isReliable ? 0 : LATE_TICKS))
    while (removed.length > 0 && removed.at(0)![1].removedAt <= this.floor) {
      const [number, replica] = removed.shift()
      replica.release()
      if (replicas[number] === replica) replicas[number] = undefined
    }
  }

  remove(number: number, replica: Replica, tick: number): void {
    replica.removedAt = tick
    replica.entity = undefined
    this.numbers.delete(replica.id)
    this.removed.push([number, replica])
  }
}
