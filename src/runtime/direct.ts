import { VIEW_THRESHOLD } from '../bits/cursor.js'
import { viewOf } from '../bits/writer.js'
import type { Routine } from '../compiler/form.js'
import type { Scratch } from '../compiler/routines.js'
import { link } from './choice.js'

// The direct functions of `compiler/routines.ts`, linked. Each is `false` if the cursor's route must serve.

/** Gives the size of the message that it leaves in the scratch memory, or `TOO_LARGE`. */
export type WriteToScratch = (value: unknown) => number
/** Gives the size of the message. */
export type WriteInPlace = (value: unknown, bytes: Uint8Array, at: number, view?: DataView) => number
export type ReadWhole = (bytes: Uint8Array) => unknown

export function linked<F>(routine: Routine | undefined): F | false {
  return routine ? link<F>(routine) : false
}

/** Memory that direct functions write to. */
export class ScratchMemory implements Scratch {
  readonly bytes = new Uint8Array(VIEW_THRESHOLD)
  readonly view = viewOf(this.bytes)
  /** A user's function may encode in the middle of a write. That call must take another route. */
  isBusy = false
  /** Copying a view of the right length is far quicker than `slice` or a loop, so each length's view is kept. */
  private readonly prefixes: Uint8Array[] = Array.from({ length: VIEW_THRESHOLD + 1 })

  write(routine: WriteToScratch, value: unknown): number {
    this.isBusy = true
    try {
      return routine(value)
    } finally {
      this.isBusy = false
    }
  }

  copy(size: number): Uint8Array<ArrayBuffer> {
    return new Uint8Array((this.prefixes[size] ??= this.bytes.subarray(0, size)))
  }
}
