// The module that these benchmarks compile.
import { bool, quantized, quatSmallest3, u8, vec3 } from 'bitloom'
import { component, ownerOnly, protocol } from 'bitloom/replication'
import { packedCodecs } from '../libraries/bitloom.js'

export const codecs = packedCodecs()

const position = vec3(quantized({ min: -1024, max: 1024, bits: 18 }))
const walker = component(
  { position, rotation: quatSmallest3(), health: u8, alive: bool, ammo: ownerOnly(u8) },
  { condition: 'onChange' },
)
export const Game = protocol({ components: { walker } })
