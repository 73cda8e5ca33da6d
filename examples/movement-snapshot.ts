// An Unreal struct with a hand-written NetSerialize, as one definition for both directions.
import { bool, imap, optional, struct, u8, type Infer } from 'bitloom'
import { netQuantize, networkGuid, serializeInt } from 'bitloom/formats/unreal'
import { atVersion } from 'bitloom/replication'

// The C++ scales a turn to 255, so the codes 0 and 255 are the same direction, and a peer has to do likewise.
// In a format of your own, `angle({ bits: 8 })` uses all 256 codes.
const yaw = u8.pipe(
  imap(
    (code) => (code / 255) * 360,
    (degrees) => Math.round(((((degrees % 360) + 360) % 360) / 360) * 255),
  ),
)

/** The location's layout depends on the engine's network version, which the call's options give. */
export const MovementSnapshot = struct({
  location: netQuantize,
  yaw,
  stance: serializeInt(4),
  sprinting: bool,
  // One bit says whether there is a target.
  target: optional(networkGuid),
})
export type MovementSnapshot = Infer<typeof MovementSnapshot>

/** For a game that only ever talks to one engine. */
export const Unreal4Snapshot = atVersion(17, MovementSnapshot)
