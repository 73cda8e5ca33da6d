// Stores through a `DataView` are quicker than storing each byte, but making one costs as much as several small
// messages. So the view of the array that `encodeInto` is writing to is cached until the next microtask.

/** After this many small messages in a row, an array is taken to be one that its owner uses again and again. */
const USES_BEFORE_VIEW = 8

/** `view` is that of `bytes`. Both are `null` while there is none. */
export const kept: { bytes: Uint8Array | null; view: DataView | null } = { bytes: null, view: null }

let lastTarget: Uint8Array | undefined
let uses = 0

/** Counts a message written to `bytes`, and gives a view of them once that is worth its cost. */
export function viewFor(bytes: Uint8Array, isLarge: boolean): DataView | undefined {
  if (bytes === kept.bytes) return kept.view!
  // The caller's memory must not be kept alive beyond the code that is running now.
  if (!lastTarget) void Promise.resolve().then(() => (lastTarget = dropView()))
  uses = bytes === lastTarget ? uses + 1 : 0
  lastTarget = bytes
  if (!isLarge && uses < USES_BEFORE_VIEW) return undefined
  kept.bytes = bytes
  // With no length of its own, the view follows a buffer that is resized.
  return (kept.view = new DataView(bytes.buffer, bytes.byteOffset))
}

/**
 * A cached view also tells `encodeInto` that compiled code may run, so it is dropped whenever the interpreter takes
 * over.
 */
export function dropView(): undefined {
  kept.bytes = kept.view = null
}
