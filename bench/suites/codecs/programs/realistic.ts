import {
  array,
  bool,
  half,
  optional,
  quantized,
  quatSmallest3,
  string,
  struct,
  u16,
  u32,
  vec3,
} from 'bitloom'

const Player = struct({
  id: u16,
  name: string(),
  position: vec3(quantized({ min: -1024, max: 1024, step: 0.01 })),
  velocity: vec3(half),
  rotation: quatSmallest3(),
  alive: bool,
  target: optional(u16),
})

const Chat = struct({ from: u16, text: string() })

export const Update = struct({ tick: u32, players: array(Player), chat: array(Chat) })
