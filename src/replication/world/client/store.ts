import { Queue } from '../../connection/queue.js'
import type { Audience } from '../../components/audience.js'
import type { ComponentLayout, WorldLayout } from '../layout.js'
import { rowValuesOf } from '../state-reader.js'
import { MAX_GAP } from '../wire/window.js'
import { MaskHistory } from './mask-history.js'
import type { Form, Replica } from './replica.js'
import { StoredRows } from './stored-rows.js'

/** A packet may be this many ticks behind the newest, by its settled tick, and still find its baselines. */
const LATE_TICKS = 16

/** What a client holds of one connection. */
export class Store {
  /** By the link's number. A removed one stays for a while, so that packets which it overtook can be read. */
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
  private readonly forms: (Form | undefined)[][]
  private readonly rows: readonly StoredRows[]
  private readonly removed = new Queue<readonly [number: number, Replica]>()

  constructor(
    readonly layout: WorldLayout,
    readonly isReliable: boolean,
  ) {
    this.maxGap = isReliable ? 1 : MAX_GAP
    this.forms = layout.components.map(() => [])
    this.rows = layout.components.map(({ laneCount, hasBlocks }) => new StoredRows(laneCount, hasBlocks))
  }

  formOf(component: ComponentLayout, audience: Audience): Form {
    const record = component.records[audience]!
    const rows = this.rows[component.index]!
    return (this.forms[component.index]![audience] ??= {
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
