import type { ComponentValue } from '../components/definition.js'
import type { EntityType, Protocol } from '../world/api/protocol.js'
import type { Link, ServerEntity } from '../world/api/server.js'

/** Where a link looks from, and how far. */
export interface Viewpoint {
  /** Any finite number, in the units of the entities' positions. */
  readonly x: number
  /** The other axis of the plane. A 3D game with Y up gives its `z` here. */
  readonly y: number
  /** An entity comes into view at this distance or less. `Infinity` sees all that have a position. */
  readonly radius: number
}

/** Settings for `createInterest`. */
export interface InterestOptions<P extends Protocol = Protocol> {
  /**
   * By type: where an entity is. With `undefined` it is nowhere, like an item in a bag, and only its owner sees it.
   * The grid leaves alone the types that are not here, and entities that are `alwaysVisible`.
   */
  readonly position: {
    readonly [Type in EntityType<P>]?:
      | ((
          state: ComponentValue<P['components'][Type]>,
          id: number,
        ) => { readonly x: number; readonly y: number } | undefined)
      | undefined
  }
  /**
   * Where a link looks from: one viewpoint, or a list of them. With `undefined`, as while its player is dead, it keeps
   * those that it had last. A new link has none.
   */
  readonly view: (link: Link<P>) => Viewpoint | readonly Viewpoint[] | undefined
  /** How far beyond the radius an entity in view must go before it leaves. Default: a tenth of the radius. */
  readonly margin?: number | undefined
  /** Asked on every update about each entity in range that the link does not own. `false` hides it at once. */
  readonly filter?: ((entity: ServerEntity<P>, link: Link<P>) => boolean) | undefined
}

/** Decides by distance what each of a server's links sees. */
export interface Interest {
  /**
   * Reads the positions and the viewpoints, and shows and hides what has changed. Call it just before `tick`. A position
   * or a view that is not finite keeps its last good value: the update finishes, and then throws a `TypeError`.
   */
  update(): void
  /**
   * Gives a `priority` for the link of this name, which need not be open yet. It is the radius over the distance,
   * within 1 to 8. The link's own entities have 8, and those that the grid leaves alone have 1.
   */
  priority(name: string): (id: number) => number
}
