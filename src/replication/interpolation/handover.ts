import type { Arrivals } from './arrivals.js'
import type { Timeline } from './timeline.js'
import type { Kind, Track } from './track.js'

/**
 * The ticks to wait for more of a new link's first spawns. An unreliable link may have lost the last of them, and sends
 * them again after 16 ticks. One that is known to have lost some gets longer.
 */
const RELIABLE_WAIT = 6
const UNRELIABLE_WAIT = 24
const REPAIR_WAIT = 64

/** The entities of an earlier connection. They stay on screen until the new one has sent them again, or clearly will not. */
export class Handover {
  private lastSpawnTick: number

  constructor(
    readonly tracks: Map<number, Track>,
    private readonly timeline: Timeline,
    /** Of the new link's first packet, which may come before the link has looked at the world. */
    private readonly firstTick: number,
    /** The server's ticks have started again, so its ids mean other entities. */
    readonly isRestart: boolean,
    private readonly isReliable: boolean,
  ) {
    this.lastSpawnTick = firstTick
  }

  /** Gives the track that a spawn at `tick` carries on, if any. The link first had the spawn at `since`. */
  claim(id: number, kind: Kind, since: number, tick: number): Track | undefined {
    if (since <= this.firstTick + 1) this.lastSpawnTick = Math.max(this.lastSpawnTick, tick)
    if (this.isRestart) this.dropAll(since)
    const track = this.tracks.get(id)
    this.tracks.delete(id)
    if (!track || track.kind === kind) return track
    this.timeline.at(since).removals.push([track, 'reconnected'])
    return undefined
  }

  /** Drops the rest, if the link has had its chance by the time `clock`. */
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
