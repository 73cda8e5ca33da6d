import type { Changes, Scene } from './scene.js'

/** One library's server for a scene, with its clients. */
export interface Session {
  /** A server's tick: writes the changes into the game's objects, and makes every client's packets. Timed. */
  serve(changes: Changes): void
  /** Takes the packets over the network. */
  carry(): void
  /** Lets the first client take in what has arrived, and answer. Timed. */
  receive(): void
  /** Does the same for the other clients, and takes the answers back. */
  finish(): void
  /** Bytes sent to all clients so far, headers included. */
  readonly bytes: number
  /** Waits for what is still on its way, then throws unless the clients hold what they may see. */
  check(): void
  /** Lets go of all but the server, so that it can be weighed. */
  dropClients(): void
}

/** The entities that a client should hold by now. */
export function sightOf(scene: Scene, client: number): readonly number[] {
  const hidden = scene.hidden?.(client)
  const sight = scene.sight?.(client) ?? Array.from({ length: scene.entities }, (_, entity) => entity)
  return sight.filter((entity) => entity !== hidden)
}

/**
 * The clients that decode on a reliable transport, for both libraries. The server makes packets for all, but
 * the rest would run on other machines, and here would empty the server's caches between its ticks.
 */
export function witnessesOf({ clients }: Scene): Set<number> {
  return new Set([0, clients >> 1, clients - 1])
}
