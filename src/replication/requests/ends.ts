import type { Requester } from './requester.js'
import type { Responder } from './responder.js'

/**
 * The key under which a `request()` holds the requester and responder classes. A game without requests then does not
 * bundle them.
 */
export const REQUEST_ENDS = /* @__PURE__ */ Symbol.for('bitloom.requestEnds')

export interface RequestEnds {
  readonly Requester: typeof Requester
  readonly Responder: typeof Responder
}

export function endsOfRequest(declared: unknown): RequestEnds | undefined {
  return (declared as { [REQUEST_ENDS]?: RequestEnds } | undefined)?.[REQUEST_ENDS]
}

export function endsOfProtocol(protocol: object): RequestEnds | undefined {
  return endsOfRequest(Object.values((protocol as { requests?: object }).requests ?? {})[0])
}
