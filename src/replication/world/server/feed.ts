import type { Outbox } from '../connection/outbox.js'
import type { Parcel } from '../connection/sequencer.js'
import type { Settings } from '../connection/settings.js'
import { END_BITS, writeEnd } from '../wire/record.js'
import type { WordWriter } from '../../../bits/word-writer.js'
import type { Entity } from './entity.js'
import { Follower } from './follower.js'
import type { Meter } from './meter.js'
import { Packer } from './packer.js'
import { Schedule } from './schedule.js'
import type { Sight } from './sight.js'
import { Views } from './views.js'
import type { World } from './world.js'

/** The stream predicts from two ticks, which must both be later than any change of view. */
const CALM_TICKS_TO_FOLLOW = 3
const MAX_GAP_BITS = 64

/** The flow of entities to one client, from tick to tick. */
export class Feed {
  readonly packer: Packer
  readonly schedule: Schedule
  private readonly views: Views
  private follower: Follower | undefined = undefined
  private calmTicks = 0
  private hasBacklog = false

  constructor(
    private readonly world: World,
    private readonly name: string,
    private readonly sight: Sight,
    private readonly settings: Settings,
    outbox: Outbox,
    priority: ((id: number) => number) | undefined,
  ) {
    this.views = new Views(world)
    this.schedule = new Schedule(priority)
    this.packer = new Packer(world, settings, this.schedule, outbox)
  }

  get hasRecords(): boolean {
    return this.schedule.dueCount > 0 || (this.follower?.remaining ?? 0) > 0
  }

  get waitingCount(): number {
    return this.schedule.count + (this.follower?.remaining ?? 0)
  }

  /** The stream does not know its fields' sizes, so a link that is measured leaves it. */
  measure(meter: Meter | undefined): void {
    this.packer.meter = meter
    if (!meter || !this.follower) return
    this.stopFollowing(this.follower.nextSlot)
    this.schedule.begin(this.views.takeWaiting(), false)
  }

  /** Runs while the world is still as the ending tick left it. */
  endTick(): void {
    this.hasBacklog = this.hasRecords
    if (this.waitingCount === 0 && this.packer.frozenCount === 0) this.calmTicks++
    else {
      this.calmTicks = 0
      this.stopFollowing(this.follower?.nextSlot)
    }
  }

  beginTick(): void {
    const { world, sight, views } = this
    for (const entity of world.reassigned) {
      if (!entity.isAlive) sight.forget(entity)
      this.review(entity)
    }
    if (sight.isOpen) world.born.forEach(this.review)
    sight.review(world.entities, this.review)
    if (this.canFollow()) {
      ;(this.follower ??= new Follower(world.stream, views)).begin()
      views.noticeOwnedChanges()
    } else {
      this.stopFollowing()
      views.noticeChanges()
    }
    // Without a ranking, a link that never catches up would only ever send its lowest slots.
    this.schedule.begin(views.takeWaiting(), this.hasBacklog || this.settings.bytesPerTick !== Infinity)
  }

  /** Writes a list of records that ends before the bit `end`, and gives whether it has any. */
  write(out: WordWriter, end: number, parcels: Parcel[]): boolean {
    const start = out.position
    if (this.schedule.isRanked) this.packer.packByUrgency(out, end - END_BITS, parcels)
    else this.packer.packInOrder(out, end - END_BITS, parcels, this.follower)
    const hasWritten = out.position > start
    writeEnd(out, !this.settings.isReliable)
    return hasWritten
  }

  /** Makes the client's view of an entity agree with what it may see. */
  private readonly review = (entity: Entity): void => {
    const { owner, others } = entity.layout
    const audience = !this.sight.sees(entity) ? undefined : entity.owner === this.name ? owner : others
    if (audience === this.views.audienceOf(entity)) return
    if (entity.isAlive && entity.bornAt !== this.world.now) {
      this.calmTicks = 0
      this.stopFollowing()
    }
    this.views.assign(entity, audience)
  }

  private canFollow(): boolean {
    const { packer, world } = this
    if (!packer.canFollow || packer.meter || !this.sight.seesAll || this.calmTicks < CALM_TICKS_TO_FOLLOW)
      return false
    world.stream.build(world.changed, world.now)
    return world.stream.largestBody + MAX_GAP_BITS <= this.settings.shareBytes * 8
  }

  private stopFollowing(unsentSlot = 0): void {
    this.follower?.leave(this.world.now, unsentSlot)
    this.follower = undefined
  }
}
