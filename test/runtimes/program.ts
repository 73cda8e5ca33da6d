// Runs inside each runtime, so it uses nothing of Node's. It only reports what happened: the test judges it.
import { activeBackend, optional, recursive, refine, struct, u8, type Codec } from 'bitloom'
import { fallbacks } from '../../src/runtime/fallback.js'
import { definitions } from '../corpus/definitions/index.js'
import type { Entry } from '../corpus/entries.js'
import { frozen } from '../corpus/frozen.js'
import { bytesOf, payloadsOf } from '../corpus/payloads.js'

export { activeBackend, setBackend } from 'bitloom'

export interface Report {
  /** For each entry, what was read and what was written, or the error that came instead. */
  results: { value: unknown; payloads: unknown }[]
  /** The back end in use at the end. */
  backend: string
  /** How many functions were generated for the corpus. */
  generated: number
  /** How often generated code failed and the interpreter covered for it, which the results would not show. */
  fallbacks: number
  /** The same count for a codec that is made to fail once, to show that it is being counted. */
  forcedFallbacks: number
  /** The code for input that overflows the stack, which each engine signals in its own way. */
  overflow: string
}

export function report(entries: Pick<Entry, 'name' | 'payloads'>[]): string {
  startOnFullStack()
  let generated = 0
  const generate = (target: FunctionConstructor, parameters: string[]) => {
    const made = new target(...parameters)
    generated++
    return made
  }
  // Bun turns `new Function` into a plain call.
  globalThis.Function = new Proxy(Function, {
    construct: generate,
    apply: (target, _, parameters) => generate(target, parameters),
  })
  const results = entries.map(({ name, payloads }) => ({
    value: orError(() => frozen(definitions[name]!.read(bytesOf(payloads)))),
    payloads: orError(() => payloadsOf(definitions[name]!)),
  }))
  return JSON.stringify({
    results,
    generated,
    fallbacks: fallbacks.count,
    forcedFallbacks: forceFallback(),
    overflow: overflowStack(),
    backend: activeBackend(),
  } satisfies Report)
}

/** Makes the library's first attempt to generate code overflow the stack, which it must not take for a refusal. */
function startOnFullStack() {
  try {
    startOnFullStack()
  } catch {
    activeBackend()
  }
}

function orError(work: () => unknown) {
  try {
    return work()
  } catch (thrown) {
    return { error: String(thrown) }
  }
}

function forceFallback() {
  const before = fallbacks.count
  let calls = 0
  u8.pipe(refine(() => calls++ > 0, 'the first call fails')).decode(Uint8Array.of(0))
  return fallbacks.count - before
}

function overflowStack() {
  type Chain = { next?: Chain }
  const chain = recursive((self: Codec<Chain>) => struct({ next: optional(self) }))
  const result = chain.decode(new Uint8Array(200_000).fill(0xff), { maxDepth: Infinity })
  return result._tag === 'Left' ? result.left.code : 'none'
}
