import {
  activeBackend,
  angle,
  bits,
  bool,
  half,
  optional,
  quatSmallest3,
  struct,
  uint,
  vec3,
  type Infer,
} from 'bitloom'
import { formatTrace, trace } from 'bitloom/inspect'

export const Snapshot = struct({
  id: uint(16),
  velocity: vec3(half),
  rotation: quatSmallest3(),
  yaw: angle({ bits: 8 }),
  stance: bits(2),
  sprinting: bool,
  target: optional(uint(32)),
})
export type Snapshot = Infer<typeof Snapshot>

export const snapshot: Snapshot = {
  id: 1042,
  velocity: { x: 3.5, y: 0, z: -1.2 },
  rotation: { x: 0, y: 0.3827, z: 0, w: 0.9239 },
  yaw: 45,
  stance: 1,
  sprinting: true,
  target: 90210,
}

const packet = Snapshot.encode(snapshot)
const json = new TextEncoder().encode(JSON.stringify(snapshot))
console.log(`Encoded by the ${activeBackend()}: ${packet.length} bytes, where JSON takes ${json.length}.\n`)

console.log('Decoded:', Snapshot.decodeOrThrow(packet))

const cut = Snapshot.decode(packet.subarray(0, 10))
if (cut._tag === 'Left') console.log('\nCut to 10 bytes:', cut.left)

console.log(`\n${formatTrace(trace(Snapshot, packet))}`)
