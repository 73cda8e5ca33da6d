import type { Arrivals } from './arrivals.js'
import type { Timeline } from './timeline.js'
import type { TrackType, Track } from './track.js'

/**
 * How many ticks to wait for the rest of a new link's first spawns. An unreliable link resends lost ones after 16
 * ticks, and gets longer still if packets are known to be missing.
 */
const RELIABLE_WAIT = 6
const UNRELIABLE_WAIT = 24
const REPAIR_WAIT = 64

/**
 * Keeps the entities of the previous connection on screen after a reconnect, until the new link has sent them again or
 * clearly will not.
 */
export class Handover {
  private lastSpawnTick: number

  constructor(
    readonly tracks: Map<number, Track>,
    private readonly timeline: Timeline,
    /** The tick of the new link's first packet, which may be sent before the link has any entities. */
    private readonly firstTick: number,
    /** The server's ticks have started again, so its ids mean other entities. */
    readonly isRestart: boolean,
    private readonly isReliable: boolean,
  ) {
    this.lastSpawnTick = firstTick
  }

  /**
   * Returns the old track that a spawn at `tick` continues, if any. `since` is when the entity came into the link's
   * view.
   */
  claim(id: number, kind: TrackType, since: number, tick: number): Track | undefined {
    if (since <= this.firstTick + 1) this.lastSpawnTick = Math.max(this.lastSpawnTick, tick)
    if (this.isRestart) this.dropAll(since)
    const track = this.tracks.get(id)
    this.tracks.delete(id)
    if (!track || track.kind === kind) return track
    this.timeline.at(since).removals.push([track, 'reconnected'])
    return undefined
  }

  /** Removes the unclaimed entities, once the link has had time to send them. */
  review(clock: number, arrivals: Arrivals): void {
    if (this.tracks.size === 0) return
    const wait = this.isReliable ? RELIABLE_WAIT : arrivals.isMissingAny ? REPAIR_WAIT : UNRELIABLE_WAIT
    if (arrivals.completeTick > this.firstTick || clock >= this.lastSpawnTick + wait)
      this.dropAll(this.firstTick + 1)
  }

  private dropAll(tick: number): void {
    for (const track of this.tracks.values()) this.timeline.at(tick).removals.push([track, 'reconnected'])
    this.tracks.clear()
  }
}
