import { setBackend, struct, u16 } from 'bitloom'
import type { Scenes } from '../observe.js'
import { Door } from './first.js'

export const Ping = struct({ tick: u16 })

// If another compiled module came first, this looks for a function before this module's own are loaded.
Ping.encode({ tick: 0 })

export const scenes: Scenes = {
  first: () => [...Door.encode({ id: 7, open: true })],
  later: () => [...Ping.encode({ tick: 258 })],
  interpreted() {
    setBackend('interpreter')
    return [...Door.encode({ id: 7, open: true })]
  },
}
