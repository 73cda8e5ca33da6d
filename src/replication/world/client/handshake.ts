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

/**
 * The client's side of the handshake. It sends greetings until a link answers, and asks a link whose packets it cannot
 * use to restart.
 */
export class Handshake {
  private greetAt = 0
  private request: RestartRequest | undefined = undefined
  private ignoredTags: number[] = []

  constructor(private readonly settings: Settings) {}

  /** Starts greeting again, after a connection has ended. */
  restart(): void {
    this.greetAt = 0
    this.request = undefined
    this.ignoredTags = []
  }

  /** Notes a connection whose packets are to be ignored. */
  ignore(connection: number): void {
    const tag = tagOf(connection)
    this.ignoredTags = [...this.ignoredTags.filter((other) => other !== tag).slice(1 - REMEMBERED_TAGS), tag]
  }

  isIgnored(tag: number): boolean {
    return this.ignoredTags.includes(tag)
  }

  /** Asks a link to start again. On a reliable transport, its packets are ignored from now on. */
  refuse(connection: number, floor: number): void {
    this.request = { tag: tagOf(connection), floor }
    this.ignore(connection)
  }

  /** Notes the link that the client now uses, whose tag may have been ignored before. */
  follow(connection: number): void {
    const tag = tagOf(connection)
    this.ignoredTags = this.ignoredTags.filter((other) => other !== tag)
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
