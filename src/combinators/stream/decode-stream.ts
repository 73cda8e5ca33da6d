import { READING, under } from '../../bits/ambient.js'
import { demand, demandOptions, toError } from '../../bits/fault.js'
import { asBytes, type BytesLike } from '../../bits/input.js'
import { NO_OPTIONS, type CodecOptions } from '../../bits/options.js'
import type { Codec } from '../../runtime/codec.js'
import { nodeOf } from '../../runtime/make.js'
import { checkEndian } from '../../runtime/options.js'
import { checkCallSpelling } from '../../runtime/spelling.js'
import { hasFreePointer } from '../../schema/children.js'
import { callOf } from '../../schema/frames.js'
import { extentOf } from '../../schema/measure.js'
import { NEEDS_WHOLE_MESSAGE } from './resuming-reader.js'
import { TAKES_REST } from './end-finder.js'
import { Splitter } from './splitter.js'

/**
 * Decodes messages that follow one another, each starting on a whole byte, from chunks that are cut anywhere.
 * A message is ready as soon as its last byte is. `maxBytes` limits each message, and with it the memory.
 *
 * After the good messages, a bad or unfinished one errors the stream with a `CodecError`. Its path starts with
 * the message's index, and its offset counts from the start of the stream.
 *
 * @example for await (const event of response.body.pipeThrough(decodeStream(Event))) handle(event)
 */
export function decodeStream<T>(
  codec: Codec<T>,
  options: CodecOptions = NO_OPTIONS,
): TransformStream<BytesLike, T> {
  const node = nodeOf(codec, 'decodeStream')
  const { greedy, maxBits } = extentOf(node)
  demand(!hasFreePointer(node), 'decodeStream', `a pointer ${NEEDS_WHOLE_MESSAGE}`)
  demand(!greedy, 'decodeStream', TAKES_REST)
  demand(maxBits > 0, 'decodeStream', 'a message must take at least one bit')
  const call = callOf(node, checkCallSpelling(demandOptions(options, 'decodeStream'), 'decodeStream'))
  const splitter = new Splitter<T>(call.root, under(READING, checkEndian(node, call.options)))
  const stream = new TransformStream<BytesLike, undefined>({
    transform(chunk, controller) {
      splitter.backlog.append(bytesOf(chunk))
      controller.enqueue(undefined)
    },
  })
  // Messages are decoded as they are asked for. Queued by `transform`, those of a large chunk would all be in
  // memory at once, and an error would discard the good ones before it.
  const readable = messagesOf(splitter, stream.readable.getReader())
  return Object.defineProperty(stream, 'readable', { value: readable }) as TransformStream<BytesLike, T>
}

/** `arrivals` gives one item for each chunk that the splitter's backlog has gained. */
function messagesOf<T>(splitter: Splitter<T>, arrivals: ReadableStreamDefaultReader): ReadableStream<T> {
  let ended = false
  /** Ends this stream as the input ended: closed, or with its error. Set from then until it has been done. */
  let finish: (() => void) | undefined
  let isCancelled = false

  /** Like any `TransformStream`, this one ends with its input once nothing is unread, without a further read. */
  function finishIfDrained(): void {
    if (splitter.backlog.length > 0 || isCancelled) return
    finish?.()
    finish = undefined
  }

  async function watchInput(controller: ReadableStreamDefaultController<T>): Promise<void> {
    finish = await arrivals.closed.then(
      () => () => controller.close(),
      (error: unknown) => () => controller.error(error),
    )
    finishIfDrained()
  }

  async function pull(controller: ReadableStreamDefaultController<T>): Promise<void> {
    try {
      let message = splitter.next(ended)
      while (!message && !ended) {
        ended = (await arrivals.read()).done
        message = splitter.next(ended)
      }
      if (message) controller.enqueue(message.value)
      finishIfDrained()
    } catch (error) {
      // Stops the source. If the error came from there, cancelling only repeats it.
      cancel(error).catch(() => undefined)
      throw error
    }
  }

  function cancel(reason: unknown): Promise<void> {
    isCancelled = true
    return arrivals.cancel(reason)
  }

  // Not awaited, since a stream calls no `pull` until its `start` has settled.
  return new ReadableStream<T>(
    { start: (controller) => void watchInput(controller), pull, cancel },
    { highWaterMark: 0 },
  )
}

function bytesOf(chunk: BytesLike): Uint8Array {
  try {
    return asBytes(chunk)
  } catch (thrown) {
    throw toError(thrown)
  }
}
