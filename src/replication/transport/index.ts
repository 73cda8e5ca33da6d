export {
  attachWebSocket,
  type SocketClosure,
  type SocketConnection,
  type WebSocketLike,
  type WebSocketOptions,
} from './websocket.js'
export type * from './colyseus-api.js'
export { attachColyseusClient, attachColyseusRoom } from './colyseus.js'
