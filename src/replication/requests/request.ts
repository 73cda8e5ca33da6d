import type { AnyCodec } from '../../runtime/codec.js'
import { nodeOf } from '../../runtime/make.js'
import { noOptions } from '../../runtime/options.js'
import type { RequestType } from './api.js'
import { Requester } from './requester.js'
import { Responder } from './responder.js'
import { REQUEST_ENDS, type RequestEnds } from './ends.js'

/**
 * Declares a request: what a client sends, and what the server answers. Its handler runs at most once, under any loss.
 *
 * @example protocol({ components, requests: { buy: request(ItemId, struct({ gold: u32 })) } })
 */
export function request<Question extends AnyCodec, Answer extends AnyCodec>(
  question: Question,
  answer: Answer,
): RequestType<Question, Answer> {
  noOptions('request', arguments[2])
  nodeOf(question, 'request')
  nodeOf(answer, 'request')
  const ends: RequestEnds = { Requester, Responder }
  return Object.freeze({ request: question, response: answer, [REQUEST_ENDS]: ends })
}
