import { Listeners, type Failures } from '../connection/listeners.js'
import type { RemovalReason } from '../world/api/client.js'
import type { WorldLayout } from '../world/layout.js'
import type { TickEvents } from './timeline.js'
import type { Moment, ShownEntity, Track } from './track.js'

/** The entities that a playback shows, and its listeners by the index of their component or message. */
export class Scene {
  readonly entities = new Map<number, ShownEntity>()
  readonly spawn: readonly Listeners<ShownEntity>[]
  readonly remove: readonly Listeners<ShownEntity, RemovalReason>[]
  readonly message: readonly Listeners<unknown, { readonly tick: number }>[]
  private readonly tracks = new Set<Track>()

  constructor({ components, toClient }: WorldLayout) {
    this.spawn = components.map(() => new Listeners())
    this.remove = components.map(() => new Listeners())
    this.message = toClient.types.map(() => new Listeners())
  }

  /** Moves every entity first, so that listeners see the world at the time shown. */
  show(moment: Moment, due: readonly TickEvents[], failures: Failures): void {
    const { entities, tracks } = this
    for (const track of tracks) showTrack(track, moment, failures)
    for (const { tick, removals, spawns, messages } of due) {
      for (const [track, reason] of removals) {
        track.stage = 'gone'
        if (!tracks.delete(track)) continue
        track.finish()
        entities.delete(track.shown.id)
        this.remove[track.kind.index]!.call(failures, track.shown, reason)
      }
      for (const track of spawns) {
        // A spawn is scheduled a second time if an earlier state arrives late.
        if (track.stage !== 'coming') continue
        track.stage = 'shown'
        showTrack(track, moment, failures)
        tracks.add(track)
        entities.set(track.shown.id, track.shown)
        this.spawn[track.kind.index]!.call(failures, track.shown)
      }
      for (const [index, value] of messages) this.message[index]!.call(failures, value, { tick })
    }
  }
}

/** Catches what a user's blend throws. The events have already left the timeline, and must still be delivered. */
function showTrack(track: Track, moment: Moment, failures: Failures): void {
  try {
    track.show(moment)
  } catch (thrown) {
    failures.add(thrown)
  }
}
