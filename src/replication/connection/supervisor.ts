import { demand, demandInteger } from '../../bits/fault.js'
import type { CloseCause, EndpointOptions } from './api.js'

export type Liveness = Pick<EndpointOptions, 'heartbeatTicks' | 'timeoutTicks'>
export type ErrorListener = (error: unknown) => void

/** The socket adapter that an endpoint is attached to. Its settings override the endpoint's own. */
export interface Supervisor extends Liveness {
  readonly onError: ErrorListener | undefined
  /** Called when a client ends its connection by itself, as on a timeout. */
  ended(cause: CloseCause): void
}

/** What an adapter needs of a link or a client beyond its public members. */
export interface Supervised {
  /** Attaches an adapter with a new socket. The timeout counts from now. */
  supervise(supervisor: Supervisor): void
  /** Lets a frame pass in which the socket takes nothing. */
  skipFrame(): void
  /** Closes the link, or disconnects the client. */
  end(cause: CloseCause): void
  /** Reports an exception that no caller can catch. */
  report(error: unknown): void
}

export function checkLiveness({ heartbeatTicks, timeoutTicks }: Liveness, caller: string): Liveness {
  if (heartbeatTicks !== undefined) demandInteger(caller, 'heartbeatTicks', heartbeatTicks, 1)
  if (timeoutTicks !== undefined) demandInteger(caller, 'timeoutTicks', timeoutTicks, 1)
  return { heartbeatTicks, timeoutTicks }
}

export function checkErrorListener(onError: ErrorListener | undefined, caller: string): void {
  demand(onError === undefined || typeof onError === 'function', caller, 'onError must be a function')
}

/** Never throws. With no listener, or one that throws too, the error is logged so that it is not lost. */
export function reportTo(onError: ErrorListener | undefined, error: unknown): void {
  try {
    if (onError) return onError(error)
  } catch (thrown) {
    if (thrown !== error) console.error(thrown)
  }
  console.error(error)
}
