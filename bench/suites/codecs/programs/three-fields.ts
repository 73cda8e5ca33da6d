import { bool, f32, struct, u16 } from 'bitloom'

export const Player = struct({ id: u16, speed: f32, alive: bool })
