import { bool, f64 } from 'bitloom'
import { component, protocol } from 'bitloom/replication'

const Thing = component({ x: f64, y: f64, cloaked: bool, carried: bool }, { condition: 'onChange' })
export const Game = protocol({ components: { ship: Thing, rock: Thing, note: Thing } })

export const thing = (x: number, y = 0) => ({ x, y, cloaked: false, carried: false })
export type Thing = ReturnType<typeof thing>

const locate = (state: Thing) => (state.carried ? undefined : state)
/** The grid leaves notes alone. */
export const position = { ship: locate, rock: locate }
