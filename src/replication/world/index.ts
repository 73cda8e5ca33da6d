export type { Client, ClientEntity, MessageInfo, RemovalReason } from './api/client.js'
export { entityId, protocol, type EntityType, type Protocol } from './api/protocol.js'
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
