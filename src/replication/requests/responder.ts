import { demand, show } from '../../bits/fault.js'
import { OUTCOMES, type EncodedMessage, type Messages } from '../connection/messages.js'
import { REFUSALS, type Refusal } from './outcomes.js'

/** How many of one link's requests may be with asynchronous handlers. */
const MAX_RUNNING = 64

/** What a responder needs of the link that asks. */
export interface RequestingLink {
  readonly closed: boolean
  enqueue(message: EncodedMessage): boolean
  report(error: unknown): void
}

type Handler = (value: unknown, link: RequestingLink) => unknown

/** A server's request handlers. The ordered channel delivers each request once, so it remembers none. */
export class Responder {
  private readonly handlers = new Map<string, { readonly handler: Handler }>()
  private readonly running = new WeakMap<RequestingLink, number>()

  constructor(private readonly toClient: Messages) {}

  add(name: string, handler: unknown): () => void {
    const { handlers } = this
    this.toClient.requestNamed(name, 'onRequest')
    demand(typeof handler === 'function', 'onRequest', `the handler must be a function, got ${show(handler)}`)
    demand(!handlers.has(name), 'onRequest', `${show(name)} has a handler already`)
    const entry = { handler: handler as Handler }
    handlers.set(name, entry)
    return () => void (handlers.get(name) === entry && handlers.delete(name))
  }

  /** Never throws. */
  run(name: string, call: number, value: unknown, link: RequestingLink): void {
    const handler = this.handlers.get(name)?.handler
    if (call % OUTCOMES !== 0) return this.refuse(name, call, 'request_refused', link)
    if (!handler) return this.refuse(name, call, 'unhandled', link)
    if (this.running.get(link) === MAX_RUNNING) return this.refuse(name, call, 'busy', link)
    const fail = (error: unknown): void => {
      this.refuse(name, call, 'failed', link)
      link.report(error)
    }
    try {
      const result = handler(value, link)
      if (typeof (result as PromiseLike<unknown> | undefined)?.then !== 'function')
        return this.answer(name, call, result, link)
      this.count(link, 1)
      void Promise.resolve(result)
        .finally(() => this.count(link, -1))
        .then((answer) => this.answer(name, call, answer, link))
        .catch(fail)
    } catch (thrown) {
      fail(thrown)
    }
  }

  /** If the queue has no room even for this, the client's timeout settles the request. */
  refuse(name: string, call: number, refusal: Refusal, link: RequestingLink): void {
    this.enqueue(name, call - (call % OUTCOMES) + REFUSALS.indexOf(refusal) + 1, undefined, link)
  }

  private answer(name: string, call: number, value: unknown, link: RequestingLink): void {
    if (!link.closed && !this.enqueue(name, call, value, link)) this.refuse(name, call, 'failed', link)
  }

  private enqueue(name: string, call: number, value: unknown, link: RequestingLink): boolean {
    return link.enqueue(
      this.toClient.encodeAs(this.toClient.requestNamed(name, 'onRequest'), { call, value }),
    )
  }

  private count(link: RequestingLink, change: number): void {
    this.running.set(link, (this.running.get(link) ?? 0) + change)
  }
}
