import fc from 'fast-check'
import { setField } from '../../bits/fields.js'
import type { Protocol } from '../../replication/world/api/protocol.js'
import type { Server } from '../../replication/world/api/server.js'
import type { Codec } from '../../runtime/codec.js'
import { arbitrary, type ArbitraryOptions } from '../arbitrary/arbitrary.js'
import type { Fate } from './fate.js'

type State = Record<string, unknown>

/** Few values, so that a field often returns to one that a client has held before. */
const VALUES_A_TYPE = 12
const MAX_ENTITIES = 24
const ACTIONS_A_TICK = 4
const TEAMS = ['red', 'blue', undefined]

/** Spawns, despawns, changes, hands over, moves between teams, hides and shows entities at random. Gives the function for one tick. */
export function randomGame(server: Server, dice: Fate, overrides: ArbitraryOptions['overrides']): () => void {
  const pick = <T>(choices: Iterable<T>): T | undefined => {
    const all = [...choices]
    return all[dice.below(all.length)]
  }
  const valuesOf = new Map(
    Object.entries((server.protocol as Protocol).components).map(([type, { codec }]) => {
      const values = arbitrary(codec as Codec<State>, { overrides })
      return [type, fc.sample(values, { numRuns: VALUES_A_TYPE, seed: dice.below(2 ** 31) })]
    }),
  )
  const anyOwner = (): string | undefined => pick([...server.links.keys(), undefined])

  function act(): void {
    const [entity, link, roll] = [pick(server.entities.values()), pick(server.links.values()), dice.next()]
    if (!entity || (roll < 0.12 && server.entities.size < MAX_ENTITIES)) {
      const type = pick(valuesOf.keys())
      if (type !== undefined)
        server.spawn(type, { ...pick(valuesOf.get(type)!) }, { owner: anyOwner(), team: pick(TEAMS) })
    } else if (roll < 0.18) server.despawn(entity.id)
    else if (roll < 0.26) server.setOwner(entity.id, anyOwner())
    else if (roll < 0.32) link?.hide(entity.id)
    else if (roll < 0.44) link?.show(entity.id)
    else if (roll < 0.48) server.setTeam(entity.id, pick(TEAMS))
    else if (roll < 0.49) link?.setTeam(pick(TEAMS))
    else {
      const [state, other] = [entity.state as State, pick(valuesOf.get(entity.type)!)!]
      for (const key of Object.keys({ ...state, ...other }))
        if (dice.happens(0.5)) setField(state, key, other[key])
    }
  }

  return () => {
    for (let action = 0; action < ACTIONS_A_TICK; action++) act()
  }
}
