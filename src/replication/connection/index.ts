export type { CloseCause, Endpoint, EndpointOptions, LinkStats, Transport } from './api.js'
export { unreliable, type MessageShape, type MessageValue, type UnreliableMessage } from './message-types.js'
