import { angle, quantized, u8, vec3 } from 'bitloom'
import { component, createClient, protocol } from 'bitloom/replication'

const Player = component({
  position: vec3(quantized({ min: -1024, max: 1024, step: 0.01 })),
  aim: angle({ bits: 10 }),
  health: u8,
})

const Game = protocol({
  components: { player: Player },
  toServer: { buttons: u8 },
})

export const client = createClient(Game, { transport: 'reliable' })
