import { isVisible, OWNER, TEAMMATE } from '../../replication/components/audience.js'
import type { Client } from '../../replication/world/api/client.js'
import type { Link, Server } from '../../replication/world/api/server.js'
import type { Codec } from '../../runtime/codec.js'
import { asReceived } from '../../runtime/queries.js'
import { alike } from '../laws/alike.js'
import { printed } from '../laws/violation.js'

type State = Readonly<Record<string, unknown>>

/** The first difference, if any, between a client's state and the quantized server state that it may see. */
export function differenceOf(server: Server, link: Link, client: Client): string | undefined {
  for (const { id, type } of client.entities.values()) {
    if (!link.sees(id)) return `it still holds ${type} ${id}`
  }
  for (const { id, type, state, owner, team } of server.entities.values()) {
    if (!link.sees(id)) continue
    const copy = client.entities.get(id)
    if (copy?.type !== type) return `it lacks ${type} ${id}`
    const isOwner = owner === link.name
    if (copy.owned !== isOwner) return `it has ${type} ${id} as ${copy.owned ? '' : 'not '}its own`

    const { codec, fields } = server.protocol.components[type]!
    const rounded = asReceived(codec as Codec<State>)(state as State)
    const audience = (isOwner ? OWNER : 0) | (team !== undefined && team === link.team ? TEAMMATE : 0)
    for (const field of fields) {
      const maySee = isVisible(field, audience)
      // Such a field keeps whatever value it had when this client first saw it.
      if (maySee && field.condition === 'initialOnly') continue
      const [expected, actual] = [maySee ? rounded[field.key] : undefined, (copy.state as State)[field.key]]
      if (!alike(expected, actual)) {
        return `${field.key} of ${type} ${id} is ${printed(actual)}, but should be ${printed(expected)}`
      }
    }
  }
  return undefined
}
