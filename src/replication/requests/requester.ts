import { demandInteger } from '../../bits/fault.js'
import { CodecError, type CodecIssue } from '../../bits/issue.js'
import { right, type Either } from '../../runtime/either.js'
import { knownOptions } from '../../runtime/options.js'
import { OUTCOMES, type EncodedMessage, type Messages, type ReceivedMessage } from '../connection/messages.js'
import type { Outbox } from '../connection/outbox.js'
import type { RequestFailure, RequestOptions } from './api.js'
import { REFUSALS } from './outcomes.js'

export type Outcome = Either<RequestFailure, unknown>

const DEFAULT_TIMEOUT_TICKS = 300

const REASONS: Readonly<Record<RequestFailure['code'], string>> = {
  unhandled: 'the server has no handler for it',
  busy: "the server is at work on too many of this client's requests",
  queue_full: 'the queue of messages is full',
  request_refused: "the server's codec refused the value",
  failed: 'the handler failed',
  response_refused: "the client's codec refused the answer",
  timeout: 'no answer came in time',
  disconnected: 'the connection ended',
}

/** A request as it sits in the outbox, which drops it if it expires before it has started to leave. */
interface Pending {
  readonly name: string
  readonly bytes: Uint8Array
  readonly tick: number
  expiresAt: number
  readonly resolve: (outcome: Outcome) => void
}

/** A client's requests that await their answers. No number is used twice, so a late answer matches nothing. */
export class Requester {
  private readonly pending = new Map<number, Pending>()
  private nextNumber = 0
  private nextExpiry = Infinity

  constructor(private readonly toServer: Messages) {}

  ask(name: string, value: unknown, options: RequestOptions, outbox: Outbox, now: number): Promise<Outcome> {
    const type = this.toServer.requestNamed(name, 'request')
    const { timeoutTicks = DEFAULT_TIMEOUT_TICKS } = knownOptions(options, 'request', ['timeoutTicks'])
    demandInteger('request', 'timeoutTicks', timeoutTicks, 1)
    const number = this.nextNumber++
    let message: EncodedMessage
    try {
      message = this.toServer.encodeAs(type, { call: number * OUTCOMES, value })
      outbox.demandRoom(message)
    } catch (thrown) {
      if (!(thrown instanceof CodecError)) throw thrown
      const { code, path, bitOffset, message } = thrown
      return Promise.resolve(failure(name, 'request_refused', { code, path, bitOffset, message }))
    }
    return new Promise((resolve) => {
      const pending = { name, bytes: message.bytes, tick: now, expiresAt: now + timeoutTicks, resolve }
      if (!outbox.enqueue(pending, true)) return resolve(failure(name, 'queue_full'))
      this.pending.set(number, pending)
      this.nextExpiry = Math.min(this.nextExpiry, pending.expiresAt)
    })
  }

  onAnswers(messages: readonly ReceivedMessage[]): void {
    for (const message of messages) {
      if (message.call === undefined) continue
      const number = Math.floor(message.call / OUTCOMES)
      const pending = this.pending.get(number)
      if (!pending) continue
      this.pending.delete(number)
      const outcome = message.call % OUTCOMES
      if (message.issue) pending.resolve(failure(pending.name, 'response_refused', message.issue))
      else if (outcome === 0 && message.type.name === pending.name) pending.resolve(right(message.value))
      else pending.resolve(failure(pending.name, REFUSALS[outcome - 1] ?? 'failed'))
    }
  }

  expire(now: number): void {
    if (now <= this.nextExpiry) return
    this.nextExpiry = Infinity
    for (const [number, { name, expiresAt, resolve }] of this.pending) {
      if (now <= expiresAt) this.nextExpiry = Math.min(this.nextExpiry, expiresAt)
      else {
        this.pending.delete(number)
        resolve(failure(name, 'timeout'))
      }
    }
  }

  /** Fails every pending request, and removes the unsent ones from the outbox. */
  abandon(outbox: Outbox, now: number): void {
    for (const pending of this.pending.values()) {
      pending.expiresAt = -Infinity
      pending.resolve(failure(pending.name, 'disconnected'))
    }
    this.pending.clear()
    outbox.dropExpired(now)
  }
}

function failure(name: string, code: RequestFailure['code'], issue?: CodecIssue): Outcome {
  const left = issue
    ? { code, message: issue.message, issue }
    : { code, message: `${name}: ${REASONS[code]}` }
  return { _tag: 'Left', left }
}
