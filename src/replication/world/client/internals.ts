import { demand, show } from '../../../bits/fault.js'
import type { ReceivedMessage } from '../../connection/messages.js'
import type { Header } from '../../connection/sequencer.js'
import type { Mirror } from './mirror.js'

/** Called for each packet as it is committed, while its states are still staged. It must not call the game's code. */
export type PacketObserver = (mirror: Mirror, header: Header, messages: readonly ReceivedMessage[]) => void

/** What a playback or a prediction needs of a client beyond its public members. */
export interface ClientInternals {
  /** The copy of the latest link's world. It outlasts a `disconnect`, as the entities do. */
  readonly mirror: Mirror | undefined
  readonly observers: Set<PacketObserver>
  /** These run at the end of each frame, with the ticks that it took. They must not call the game. */
  readonly frameEnds: Set<(ticks: number) => void>
}

/** Refuses anything but a client, naming the function. */
export function internalsOf(client: unknown, caller: string): ClientInternals {
  const internals = client as ClientInternals | undefined
  if (!internals?.observers) demand(false, caller, `expected a client, got ${show(client)}`)
  return internals
}
