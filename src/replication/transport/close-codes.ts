import type { CloseCause } from '../connection/api.js'
import type { SocketClosure } from './websocket.js'

const NORMAL = 1000
/** No Close frame came. */
export const ABNORMAL = 1006
const MAX_REASON_BYTES = 123

/** 4408 and 4409 follow HTTP's timeout and conflict, and keep clear of the low codes that games take. */
const CLOSURES: readonly SocketClosure[] = [
  { cause: 'closed', code: NORMAL, reason: 'the link was closed' },
  { cause: 'lost', code: ABNORMAL, reason: 'the socket failed' },
  { cause: 'refused', code: 4000, reason: 'a packet was refused' },
  { cause: 'timeout', code: 4408, reason: 'the peer was silent for too long' },
  { cause: 'replaced', code: 4409, reason: 'a newer connection has the same name' },
]

export function closureFor(cause: CloseCause): SocketClosure {
  return { ...(CLOSURES.find((each) => each.cause === cause) ?? CLOSURES[0]!) }
}

export function causeOf(code: number): CloseCause {
  return CLOSURES.find((each) => each.code === code)?.cause ?? 'closed'
}

/** Browsers let a page close with 1000, and with 3000 to 4999, only. */
export function sendable(code: number): number {
  return code >= 3000 && code <= 4999 ? code : NORMAL
}

/** A longer reason would make `close` throw. */
export function shortened(reason: string): string {
  let kept = ''
  let bytes = 0
  for (const char of reason) {
    const point = char.codePointAt(0)!
    bytes += point < 0x80 ? 1 : point < 0x800 ? 2 : point < 0x10000 ? 3 : 4
    if (bytes > MAX_REASON_BYTES) break
    kept += char
  }
  return kept
}
