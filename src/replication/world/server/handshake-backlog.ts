import { MAX_QUEUED_MESSAGES } from '../../connection/limits.js'
import type { Outgoing } from '../../connection/ordered-sender.js'

/**
 * Copies of the reliable messages sent before the client has answered. They are sent again if it missed the first
 * packet.
 */
export class HandshakeBacklog {
  messages: Outgoing[] = []
  /** There were too many to keep, so the link can no longer restart. */
  hasOverflowed = false
  private bytes = 0

  constructor(private readonly maxBytes: number) {}

  add(message: Outgoing): void {
    this.bytes += message.bytes.length
    this.hasOverflowed ||= this.bytes > this.maxBytes || this.messages.length === MAX_QUEUED_MESSAGES
    if (this.hasOverflowed) this.messages = []
    else this.messages.push(message)
  }
}
