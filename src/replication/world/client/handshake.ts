import { WordWriter } from '../../../bits/word-writer.js'
import {
  NO_CONNECTION,
  tagOf,
  writeGreeting,
  writeRestartRequest,
  type RestartRequest,
} from '../../connection/greeting.js'
import type { Settings } from '../../connection/settings.js'

/** How many ticks an unanswered greeting waits before it is repeated. */
const GREETING_PERIOD = 8
/** How many earlier connections' packets a reliable client still recognizes. */
const REMEMBERED_TAGS = 4

/** A client's greetings: the one that announces it, and those that ask a link which it cannot follow to start again. */
export class Handshake {
  private greetAt = 0
  private request: RestartRequest | undefined = undefined
  private passedTags: number[] = []

  constructor(private readonly settings: Settings) {}

  /** The client is without a connection again. */
  restart(): void {
    this.greetAt = 0
    this.request = undefined
    this.passedTags = []
  }

  /** Notes a connection whose packets are to be ignored. */
  pass(connection: number): void {
    const tag = tagOf(connection)
    this.passedTags = [...this.passedTags.filter((other) => other !== tag).slice(1 - REMEMBERED_TAGS), tag]
  }

  hasPassed(tag: number): boolean {
    return this.passedTags.includes(tag)
  }

  /** Asks a link to start again. On a reliable transport, its packets are ignored from now on. */
  refuse(connection: number, floor: number): void {
    this.request = { tag: tagOf(connection), floor }
    this.pass(connection)
  }

  /** The client follows a new link, which must not be taken for one that it has passed or refused. */
  follow(connection: number): void {
    const tag = tagOf(connection)
    this.passedTags = this.passedTags.filter((other) => other !== tag)
    this.request = undefined
  }

  nextPacket(now: number, isConnected: boolean): Uint8Array<ArrayBuffer> | undefined {
    const { request, settings } = this
    if (!request && (isConnected || now < this.greetAt)) return undefined
    this.greetAt = settings.isReliable ? Infinity : now + GREETING_PERIOD
    this.request = undefined
    const out = new WordWriter()
    writeGreeting(out, settings, NO_CONNECTION)
    if (request) writeRestartRequest(out, request)
    return out.toBytes()
  }
}
