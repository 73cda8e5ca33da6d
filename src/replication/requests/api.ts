import type { AnyCodec, Infer } from '../../runtime/codec.js'
import type { CodecIssue } from '../../bits/issue.js'

/** A question that a client may ask, and its answer. See {@link request}. */
export interface RequestType<Question extends AnyCodec = AnyCodec, Answer extends AnyCodec = AnyCodec> {
  /** The codec of what the client sends. */
  readonly request: Question
  /** The codec of what the server answers. */
  readonly response: Answer
}

/** A protocol's requests by name. It is empty for a protocol that declares none. */
export type RequestsOf<P> = P extends { readonly requests: infer R } ? R : Record<never, never>

/** The type of what a client sends with a request. */
export type RequestValue<R> = R extends RequestType<infer Question, AnyCodec> ? Infer<Question> : never

/** The type of a request's answer. */
export type ResponseValue<R> = R extends RequestType<AnyCodec, infer Answer> ? Infer<Answer> : never

/** Settings for one `client.request`. */
export interface RequestOptions {
  /** How many ticks to wait for the answer. Default: 300. */
  readonly timeoutTicks?: number | undefined
}

/** Why a request has no answer. */
export interface RequestFailure {
  /**
   * The handler did not run for `'unhandled'`, `'busy'`, `'queue_full'` and `'request_refused'`. It ran for `'failed'`
   * and `'response_refused'`. After `'timeout'` and `'disconnected'` it may have run, or may yet, but only once.
   */
  readonly code:
    | 'unhandled'
    | 'busy'
    | 'queue_full'
    | 'request_refused'
    | 'failed'
    | 'response_refused'
    | 'timeout'
    | 'disconnected'
  /** The request's name and what happened, for people. */
  readonly message: string
  /** What was wrong with the value, if it was the client's codec that refused it. */
  readonly issue?: CodecIssue
}
