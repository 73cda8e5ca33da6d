import { MAX_QUEUED_MESSAGES } from '../../connection/limits.js'
import type { Outgoing } from '../../connection/ordered-sender.js'

/** The reliable messages of a link whose client has not answered yet, in case it missed the first packet. */
export class Unconfirmed {
  messages: Outgoing[] = []
  /** There were too many to keep, as there are for a client that never answers. */
  isOverflown = false
  private bytes = 0

  constructor(private readonly maxBytes: number) {}

  add(message: Outgoing): void {
    this.bytes += message.bytes.length
    this.isOverflown ||= this.bytes > this.maxBytes || this.messages.length === MAX_QUEUED_MESSAGES
    if (this.isOverflown) this.messages = []
    else this.messages.push(message)
  }
}
