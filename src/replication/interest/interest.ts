import { demand, show } from '../../bits/fault.js'
import { knownOptions } from '../../runtime/options.js'
import { named } from '../connection/names.js'
import type { Protocol } from '../world/api/protocol.js'
import type { Server, ServerEntity } from '../world/api/server.js'
import { CHUNK_SHIFT, lowestBit, setSlot } from '../world/masks.js'
import { worldOf } from '../world/server/world-of.js'
import type { World } from '../world/server/world.js'
import type { Interest, InterestOptions, Viewpoint } from './api.js'
import { Grid } from './grid.js'
import { Positions, type Locate } from './positions.js'
import { Viewer } from './viewer.js'

const CALLER = 'createInterest'
/** Smaller cells fit a circle more closely, but a search has more rows to visit. */
const CELLS_PER_REACH = 3
const TOP_PRIORITY = 8

/**
 * Drives the visibility of a server's links by distance. An entity comes into view within a link's radius, and leaves
 * beyond a margin, so that nothing flickers on the border. A link always sees its own entities.
 *
 * @example
 * const interest = createInterest(server, {
 *   position: { ship: (ship) => ship.position },
 *   view: (link) => cameras.get(link.name), // { x, y, radius }
 * })
 * interest.update()
 * server.tick()
 */
export function createInterest<P extends Protocol>(server: Server<P>, options: InterestOptions<P>): Interest {
  const world = worldOf(server, CALLER)
  const { links, entities } = server as unknown as Server
  const { position, view, margin, filter } = checked(options as unknown as InterestOptions)
  const positions = new Positions(world, locatorsOf(world, position), report)
  const grid = new Grid()
  const viewers = new Map<string, Viewer>()
  /** By slot, for the filter. Looking each one up by id would cost more than all the rest. */
  const publicEntities: (ServerEntity | undefined)[] = []
  /** Masks by chunk: what the current link should see. */
  let wanted = new Int32Array(0)
  let problem: string | undefined
  let isUpdating = false

  function report(found: string): void {
    problem ??= found
  }

  function reachOf({ radius }: Viewpoint): number {
    return radius + (margin ?? radius / 10)
  }

  function noteOwned(owner: string, slot: number): void {
    viewers.get(owner)?.owned.push(slot)
  }

  function readViews(): void {
    for (const [name, { link }] of viewers) if (link.closed) viewers.delete(name)
    for (const [name, link] of links) if (!viewers.has(name)) viewers.set(name, new Viewer(link, positions))
    for (const viewer of viewers.values()) {
      viewer.owned.length = 0
      viewer.setViewpoints(view(viewer.link), report)
    }
  }

  /**
   * The cell size follows the median view distance, which one spectator or sniper cannot skew. It affects only the
   * speed.
   */
  function cellSize(): number {
    const reaches: number[] = []
    for (const { viewpoints } of viewers.values())
      for (const reach of viewpoints.map(reachOf)) if (reach > 0 && reach < Infinity) reaches.push(reach)
    return (Float64Array.from(reaches).sort()[reaches.length >>> 1] ?? 1) / CELLS_PER_REACH
  }

  function applyFilter({ link, owned }: Viewer): void {
    const masks = wanted
    for (const slot of owned) setSlot(masks, slot, false)
    for (let chunk = 0; chunk < masks.length; chunk++) {
      for (let rest = masks[chunk]!; rest !== 0; rest &= rest - 1) {
        const entity = publicEntities[(chunk << CHUNK_SHIFT) | lowestBit(rest)]
        if (entity === undefined || !filter!(entity, link)) masks[chunk]! ^= rest & -rest
      }
    }
  }

  function notePublicEntities(): void {
    while (publicEntities.length < positions.entities.length) publicEntities.push(undefined)
    for (const slot of positions.replaced)
      publicEntities[slot] = entities.get(positions.entities[slot]?.id ?? 0)
  }

  function refresh(): void {
    readViews()
    positions.read(noteOwned)
    if (filter) notePublicEntities()
    grid.build(positions.points, cellSize())
    // A filter that threw has left its masks behind.
    const chunks = positions.entities.length >>> CHUNK_SHIFT
    wanted = wanted.length === chunks ? wanted.fill(0) : new Int32Array(chunks)
    for (const viewer of viewers.values()) {
      viewer.ensureCapacity(chunks)
      for (const viewpoint of viewer.viewpoints)
        grid.search(viewpoint, reachOf(viewpoint), viewer.shown, wanted)
      if (filter) applyFilter(viewer)
      for (const slot of viewer.owned) setSlot(wanted, slot, true)
      viewer.apply(wanted)
    }
    positions.replaced.clear()
  }

  function priorityOf(name: string, id: number): number {
    const entity = world.find(id, 'priority')
    if (!entity || positions.entities[entity.slot] !== entity) return 1
    if (entity.owner === name) return TOP_PRIORITY
    const { points } = positions
    let best = 1
    for (const { x, y, radius } of viewers.get(name)?.viewpoints ?? []) {
      const dx = points[2 * entity.slot]! - x
      const dy = points[2 * entity.slot + 1]! - y
      const nearness = radius / Math.sqrt(dx * dx + dy * dy)
      if (nearness > best) best = nearness
    }
    return Math.min(best, TOP_PRIORITY)
  }

  return {
    update() {
      demand(!isUpdating, 'update', 'position, view and filter must not call it')
      isUpdating = true
      problem = undefined
      try {
        refresh()
      } finally {
        isUpdating = false
      }
      if (problem !== undefined) demand(false, 'update', problem)
    },
    priority(name) {
      demand(typeof name === 'string', 'priority', `expected a link's name, got ${show(name)}`)
      return (id) => priorityOf(name, id)
    },
  }
}

function checked(options: InterestOptions): InterestOptions {
  const { position, view, margin, filter } = knownOptions(options, CALLER, [
    'position',
    'view',
    'margin',
    'filter',
  ])
  const expect = (isRight: boolean, rule: string, value: unknown): void =>
    demand(isRight, CALLER, `${rule}, got ${show(value)}`)
  expect(
    typeof position === 'object' && position !== null,
    'position must have a function for each type',
    position,
  )
  expect(typeof view === 'function', 'view must be a function', view)
  expect(filter === undefined || typeof filter === 'function', 'filter must be a function', filter)
  const isMargin = margin === undefined || (Number.isFinite(margin) && margin >= 0)
  expect(isMargin, 'margin must be a finite number of at least 0', margin)
  return options
}

function locatorsOf({ layout }: World, position: object): (Locate | undefined)[] {
  const locators = layout.components.map((): Locate | undefined => undefined)
  for (const [type, locate] of Object.entries(position)) {
    const { index } = named(layout.components, type, 'component', CALLER)
    const isRight = locate === undefined || typeof locate === 'function'
    demand(isRight, CALLER, `position.${type} must be a function, got ${show(locate)}`)
    locators[index] = locate as Locate | undefined
  }
  return locators
}
