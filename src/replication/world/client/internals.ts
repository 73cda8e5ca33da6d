import { demand, show } from '../../../bits/fault.js'
import type { ReceivedMessage } from '../../connection/messages.js'
import type { Header } from '../../connection/sequencer.js'
import type { Mirror } from './mirror.js'

/** Sees each packet as it is committed, while its states are still staged. It must not call the game. */
export type Tap = (mirror: Mirror, header: Header, messages: readonly ReceivedMessage[]) => void

/** What a playback or a prediction needs of a client beyond its public members. */
export interface ClientInternals {
  /** The latest link's. It outlasts a `disconnect`, as the entities do. */
  readonly mirror: Mirror | undefined
  readonly taps: Set<Tap>
  /** These run at the end of each frame, with the ticks that it took. They must not call the game. */
  readonly frameEnds: Set<(ticks: number) => void>
}

/** Refuses anything but a client, naming the function. */
export function internalsOf(client: unknown, caller: string): ClientInternals {
  const internals = client as ClientInternals | undefined
  if (!internals?.taps) demand(false, caller, `expected a client, got ${show(client)}`)
  return internals
}
