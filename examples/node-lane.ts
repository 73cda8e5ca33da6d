// A component from the saves of a city-building game, in both of its layouts.
// The version is not in the payload: the save's own header holds it, so the caller passes it in.
import { f32, imap, sparse, struct, vec2, type Codec } from 'bitloom'
import { byVersion } from 'bitloom/replication'

export interface NodeLane {
  widthOffset: { x: number; y: number }
  sharedStartCount: number
  sharedEndCount: number
}

// The game leaves out a component that equals zero, as −0 does. `sparse` compares bits, and would keep it.
const component = f32.pipe(
  imap(
    (value) => value,
    (value) => (Object.is(Math.fround(value), -0) ? 0 : value),
  ),
)

/** `saveOptimizations` is the number of the version that brought the compact layout. */
export function nodeLane(saveOptimizations: number): Codec<NodeLane> {
  // A mask byte (1 for x, 2 for y), then each component that is not zero. The game ignores the other six bits.
  const compact = sparse(
    { x: component, y: component },
    { defaults: { x: 0, y: 0 }, maskBits: 8, strict: false },
  )
  const widthOffset = byVersion(vec2(f32), { [saveOptimizations]: compact })

  // The game saves neither count, so they read as 0.
  return struct({ widthOffset }).pipe(
    imap(
      ({ widthOffset }): NodeLane => ({ widthOffset, sharedStartCount: 0, sharedEndCount: 0 }),
      (lane) => lane,
    ),
  )
}
