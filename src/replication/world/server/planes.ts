import { CHUNK_SIZE, grown } from '../masks.js'
import { gapFor, reachFrom, SHORT_WINDOW, WINDOW } from '../wire/window.js'

/** A delta's key holds the ages of its three states, 7 bits each and 0 for one that is missing, and then its audience. */
export const AGE_BITS = 7
export const AGE_MASK = (1 << AGE_BITS) - 1
export const AUDIENCE_SHIFT = 3 * AGE_BITS

/** A chunk's entities, split into groups whose deltas have the same key. */
export class Groups {
  count = 0
  readonly masks = new Int32Array(CHUNK_SIZE)
  readonly keys = new Int32Array(CHUNK_SIZE)

  add(mask: number, key: number): void {
    this.masks[this.count] = mask
    this.keys[this.count++] = key
  }
}

/**
 * One link's history: for each tick of the window, which entities changed and which were sent. A plane is one tick's
 * bit masks, one for each chunk. Baselines are found from these, so a link needs no object per entity.
 */
export class Planes {
  /** How many ticks back the planes go. After `lengthen` it grows by one with each tick, up to `length`. */
  window: number
  /** How many planes the arrays have room for. */
  length: number
  /** By chunk: the client holds the state that these had `window` ticks ago. */
  private synced = new Int32Array(0)
  /** At `(tick % length) × chunks + chunk`. A packet that is lost is taken out of `sent`. */
  sent = new Int32Array(0)
  private changed = new Int32Array(0)
  private chunks = 0
  private now = 0
  /** How many ticks back the settled tick is. It may be outside the window. */
  private settledAge = 1

  constructor(private readonly isReliable: boolean) {
    this.window = this.length = isReliable ? SHORT_WINDOW : WINDOW
  }

  resize(chunks: number): void {
    this.synced = grown(this.synced, chunks)
    this.layOut(this.length, chunks)
  }

  /** Lets the window grow to its full length. */
  lengthen(): void {
    if (this.length < WINDOW) this.layOut(WINDOW, this.chunks)
  }

  /** Starts a tick. Call `rotate` for every chunk next. */
  begin(now: number, settledTick: number): void {
    this.now = now
    if (this.window < this.length) this.window++
    this.settledAge = now - settledTick
  }

  /** Folds the plane that leaves the window into `synced`, and starts this tick's with its changes. */
  rotate(chunk: number, changed: number): void {
    const at = this.placeOf(0) + chunk
    const arrived = this.settledAge <= this.window ? this.sent[at]! : 0
    this.synced[chunk] = (this.synced[chunk]! & ~this.changed[at]!) | arrived
    this.changed[at] = changed
    this.sent[at] = 0
  }

  markSent(chunk: number, mask: number): void {
    this.sent[this.placeOf(0) + chunk]! |= mask
  }

  markLost(chunk: number, mask: number, age: number): void {
    if (age < this.window) this.sent[this.placeOf(age) + chunk]! &= ~mask
  }

  /** The entities that were sent in the last `age` ticks. */
  sentWithin(chunk: number, age: number): number {
    let sent = 0
    for (let back = Math.min(age, this.window) - 1; back >= 0; back--)
      sent |= this.sent[this.placeOf(back) + chunk]!
    return sent
  }

  /** Forgets what was sent under these numbers, so that none of it is a baseline. */
  forget(chunk: number, mask: number): void {
    for (let at = chunk; at < this.sent.length; at += this.chunks) this.sent[at]! &= ~mask
    this.synced[chunk]! &= ~mask
  }

  /** Adds the entities of `mask` to `groups`, by the ages of their baselines. Gives those that have none. */
  split(chunk: number, mask: number, audience: number, groups: Groups): number {
    const { sent } = this
    const key = audience << AUDIENCE_SHIFT
    let rest = mask
    for (let age = this.settledAge; age < this.window; age++) {
      const found = rest & sent[this.placeOf(age) + chunk]!
      if (found === 0) continue
      this.splitFurther(chunk, found, key | age, age, age, AGE_BITS, groups)
      if ((rest ^= found) === 0) return 0
    }
    const still = rest & this.synced[chunk]!
    if (still !== 0) groups.add(still, key | this.window)
    return rest ^ still
  }

  /** The entities of `mask` that were at rest in the tick after their latest record. */
  rested(chunk: number, mask: number): number {
    let moving = 0
    for (let age = 1, rest = mask; age < this.window && rest !== 0; age++) {
      const found = rest & this.sent[this.placeOf(age) + chunk]!
      moving |= found & this.changed[this.placeOf(age - 1) + chunk]!
      rest ^= found
    }
    return mask ^ moving
  }

  /** The entities that changed in each of the last two ticks, but not in this one. */
  justStopped(chunk: number): number {
    const { changed } = this
    return (
      changed[this.placeOf(2) + chunk]! &
      changed[this.placeOf(1) + chunk]! &
      ~changed[this.placeOf(0) + chunk]!
    )
  }

  /** How many ticks ago an entity first changed after its latest record. */
  onsetOf(chunk: number, bit: number): number {
    let onset = 0
    for (let age = 0; age < this.window && (this.sent[this.placeOf(age) + chunk]! & bit) === 0; age++)
      if ((this.changed[this.placeOf(age) + chunk]! & bit) !== 0) onset = age
    return onset
  }

  /**
   * Splits a group further, by the next older baseline after the one of `age`. That baseline's age goes at the bit
   * `shift` of the key.
   */
  private splitFurther(
    chunk: number,
    mask: number,
    key: number,
    baseAge: number,
    age: number,
    shift: number,
    groups: Groups,
  ): void {
    let rest = mask
    for (
      let older = age + gapFor(baseAge, this.isReliable), last = reachFrom(age, baseAge, this.window);
      older <= last;
      older++
    ) {
      const found = rest & this.sent[this.placeOf(older) + chunk]!
      if (found === 0) continue
      if (shift === AGE_BITS)
        this.splitFurther(chunk, found, key | (older << shift), baseAge, older, 2 * AGE_BITS, groups)
      else groups.add(found, key | (older << shift))
      if ((rest ^= found) === 0) return
    }
    groups.add(rest, key)
  }

  /** Where the plane of `age` ticks ago starts. */
  placeOf(age: number): number {
    return ((this.now - age) & (this.length - 1)) * this.chunks
  }

  private layOut(length: number, chunks: number): void {
    const moved = (planes: Int32Array): Int32Array<ArrayBuffer> => {
      const larger = new Int32Array(length * chunks)
      for (let age = 0; age < this.length; age++) {
        const start = this.placeOf(age)
        larger.set(planes.subarray(start, start + this.chunks), ((this.now - age) & (length - 1)) * chunks)
      }
      return larger
    }
    this.sent = moved(this.sent)
    this.changed = moved(this.changed)
    this.length = length
    this.chunks = chunks
  }
}
