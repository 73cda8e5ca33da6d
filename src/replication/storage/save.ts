import { toError, within } from '../../bits/fault.js'
import { varuint } from '../../codecs/integers.js'
import { knownOptions } from '../../runtime/options.js'
import type { Protocol } from '../world/api/protocol.js'
import type { Server } from '../world/api/server.js'
import { worldOf } from '../world/server/world-of.js'
import type { SaveOptions } from './api.js'
import { catalogOf, storedFieldsOf, writeCatalog } from './catalog.js'
import { joined, SAVE, section, startFile } from './container.js'
import { inEntity, writeEntity } from './entities.js'
import { writeList } from './parts.js'
import { valueWriter } from './values.js'

/**
 * Stores a world as it is now: its tick, its next id, and each entity with its id, owner, team, options and all its
 * fields. Throws `CodecError` for a value that does not fit, with a path such as `['player', 7, 'health']`.
 *
 * @example writeFileSync('world.save', saveWorld(server))
 */
export function saveWorld<P extends Protocol>(
  server: Server<P>,
  options: SaveOptions = {},
): Uint8Array<ArrayBuffer> {
  const world = worldOf(server, 'saveWorld')
  const { version } = knownOptions(options, 'saveWorld', ['version'])
  const catalog = catalogOf(server.protocol, [], version, 'saveWorld')
  const fieldsByType = Object.values(server.protocol.components).map(storedFieldsOf)
  try {
    const body = section((writer) => {
      writer.write(varuint, world.now)
      writer.write(varuint, world.ids.next)
      writeList(writer, [...world.entities.values()], (entity) => {
        const { id, owner, team, state } = entity
        const { index: type, name } = entity.table.layout
        const values = fieldsByType[type]!.map(({ key, node }) => {
          try {
            return valueWriter(node)(state[key])
          } catch (thrown) {
            throw inEntity(within(thrown, key), name, id)
          }
        })
        writeEntity(writer, catalog, { id, type, owner, team, values })
        writer.writeBool(world.isDormant(entity))
        writer.writeBool(entity.isAlwaysVisible)
      })
    })
    return joined([startFile(SAVE), section((writer) => writeCatalog(writer, catalog)), body])
  } catch (thrown) {
    throw toError(thrown)
  }
}
