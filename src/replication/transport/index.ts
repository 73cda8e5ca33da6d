export {
  attachWebSocket,
  type SocketClosure,
  type SocketConnection,
  type WebSocketLike,
  type WebSocketOptions,
} from './websocket.js'
