export type { Client, ClientEntity, RemovalReason } from './api/client.js'
export type { Endpoint, EndpointOptions, LinkStats, Transport } from './api/endpoint.js'
export {
  entityId,
  protocol,
  unreliable,
  type EntityType,
  type MessageShape,
  type MessageValue,
  type Protocol,
  type UnreliableMessage,
} from './api/protocol.js'
export type {
  BandwidthReport,
  CaptureIssue,
  Link,
  LinkOptions,
  Server,
  ServerEntity,
  ServerOptions,
  SpawnOptions,
} from './api/server.js'
export { createClient } from './client/client.js'
export { createServer } from './server/server.js'
