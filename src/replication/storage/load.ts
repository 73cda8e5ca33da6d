import { fail, toIssue } from '../../bits/fault.js'
import type { BytesLike } from '../../bits/input.js'
import type { CodecIssue } from '../../bits/issue.js'
import { varuint } from '../../codecs/integers.js'
import { BitReader } from '../../runtime/bit-reader.js'
import { left, right, type Either } from '../../runtime/either.js'
import { knownOptions } from '../../runtime/options.js'
import type { Protocol } from '../world/api/protocol.js'
import type { Server } from '../world/api/server.js'
import { layoutOf } from '../world/layout.js'
import { MAX_CHOSEN_ID } from '../world/server/ids.js'
import { createServer } from '../world/server/server.js'
import { worldOf } from '../world/server/world-of.js'
import type { LoadOptions } from './api.js'
import { readCatalog } from './catalog.js'
import { readSections, SAVE } from './container.js'
import { inEntity, readEntity } from './entities.js'
import { expectNoMore } from './parts.js'
import { checkUpgrade, stateReaders, UPGRADE_OPTIONS } from './upgrade.js'

/** The highest tick in a save. It leaves room to keep counting in safe integers. */
const MAX_TICK = 2 ** 52

/**
 * Makes a new server from the bytes of `saveWorld`. The states in its `entities` are new objects for the game to
 * mutate. Types and fields are matched by name, so the protocol may have changed. Never throws, whatever the bytes.
 *
 * @example const loaded = loadWorld(Game, readFileSync('world.save'), { defaults: { player: { mana: 100 } } })
 */
export function loadWorld<P extends Protocol>(
  protocol: P,
  bytes: BytesLike,
  options?: LoadOptions<NoInfer<P>>,
): Either<CodecIssue, Server<P>>
export function loadWorld(
  protocol: Protocol,
  bytes: BytesLike,
  options: LoadOptions = {},
): Either<CodecIssue, Server> {
  layoutOf(protocol, 'loadWorld')
  const { firstConnection } = knownOptions(options, 'loadWorld', [...UPGRADE_OPTIONS, 'firstConnection'])
  checkUpgrade(protocol, options, 'loadWorld')
  const server = createServer(protocol, { firstConnection })
  try {
    restore(server, bytes, options)
    return right(server)
  } catch (thrown) {
    return left(toIssue(thrown))
  }
}

function restore(server: Server, bytes: BytesLike, options: LoadOptions): void {
  const { bodies, isCut } = readSections(bytes, SAVE)
  if (bodies.length < 2) fail('truncated', 'the save is cut short')
  if (bodies.length > 2 || isCut) fail('trailing_data', 'there are bytes after the end of the save')
  const catalog = readCatalog(new BitReader(bodies[0]!))
  const readers = stateReaders(server.protocol, catalog, options)
  const reader = new BitReader(bodies[1]!)
  const world = worldOf(server, 'loadWorld')
  const tick = reader.read(varuint)
  if (tick > MAX_TICK) fail('out_of_range', `the tick ${tick} is too high`)
  world.resumeAt(tick)
  const nextId = reader.read(varuint)
  for (let count = reader.read(varuint); count > 0; count--) {
    const entity = readEntity(reader, catalog)
    const { id, owner, team } = entity
    const placement = { owner, team, dormant: reader.readBool(), alwaysVisible: reader.readBool() }
    const state = readers[entity.type]?.(entity)
    const { name } = catalog.types[entity.type]!
    try {
      if (id >= nextId) fail('out_of_range', `the id is not below the next one, ${nextId}`)
      if (world.entities.has(id) || (id > MAX_CHOSEN_ID && id < world.ids.next))
        fail('duplicate_key', 'the id has been used')
      // `spawn` refuses such an id, but a server reaches one by counting on from the highest that it accepts.
      if (id > MAX_CHOSEN_ID) world.ids.skipTo(id)
      if (state) server.spawn(name, state, id > MAX_CHOSEN_ID ? placement : { id, ...placement })
    } catch (thrown) {
      throw inEntity(thrown, name, id)
    }
  }
  expectNoMore(reader)
  world.ids.retireBelow(nextId)
}
