import { describe, expect, it, vi } from 'vitest'
import { fromHex, issueOf, toHex } from '../support/bytes.js'

/** The library as it would be if it were installed once more. */
async function install() {
  vi.resetModules()
  const core = await import('bitloom')
  const { trace } = await import('bitloom/inspect')
  const { delta, fingerprint } = await import('bitloom/replication')
  const { fallbacks } = await import('../../src/runtime/fallback.js')
  return { ...core, trace, delta, fingerprint, fallbacks }
}
type Copy = Awaited<ReturnType<typeof install>>

function partFrom({ array, bind, bytes, checksummed, optional, string, struct, u8 }: Copy) {
  const head = struct({ items: array(u8), name: optional(string()), size: u8 })
  return checksummed(head.pipe(bind('data', ({ size }) => bytes({ length: size }))))
}
type Part = ReturnType<typeof partFrom>

const value = { items: [1, 2], name: 'a', size: 1, data: Uint8Array.of(9) }
const misfit = { ...value, items: [1, 300] }
const packet = partFrom(await install()).encode(value)
const inputs = [packet, packet.subarray(0, 2), Uint8Array.of(...packet.subarray(0, -1), 0)]

async function streamed(host: Copy, part: Part, input: Uint8Array) {
  const source = new ReadableStream({
    start(queue) {
      for (const byte of input) queue.enqueue(Uint8Array.of(byte))
      queue.close()
    },
  })
  const reader = source.pipeThrough(host.decodeStream(part)).getReader()
  return reader.read().catch((error) => ({ ...error, message: error.message }))
}

const bothWays = (codec: Pick<Part, 'tryEncode' | 'decode'>) => [
  codec.tryEncode(value),
  codec.tryEncode(misfit),
  ...inputs.map((input) => codec.decode(input)),
]

const USES: Record<string, (host: Copy, part: Part) => unknown> = {
  struct(host, part) {
    const codec = host.struct({ part })
    return [
      codec.tryEncode({ part: value }),
      codec.tryEncode({ part: misfit }),
      ...inputs.map((input) => codec.decode(input)),
    ]
  },
  bind: (host, part) =>
    inputs.map((input) =>
      host
        .struct({})
        .pipe(host.bind('part', () => part))
        .decode(input),
    ),
  custom: (host, part) =>
    bothWays(
      host.custom({
        read: (reader) => reader.read(part),
        write: (writer, given) => writer.write(part, given),
      }),
    ),
  reader: (host, part) => inputs.map((input) => new host.BitReader(input).tryRead(part)),
  stream: (host, part) => Promise.all(inputs.map((input) => streamed(host, part, input))),
  trace: (host, part) => inputs.map((input) => host.trace(part, input)),
  fingerprint: (host, part) => host.fingerprint(part),
  delta(host, part) {
    const { diff, patch } = host.delta(part)
    const change = diff(value, { ...value, items: [1, 3] })
    return [toHex(change), patch(value, change), patch(value, change.subarray(0, 1))]
  },
}

describe('a codec from a second installed copy', () => {
  it.each(Object.keys(USES))('gives the same results and errors: %s', async (use) => {
    // Fresh copies, so that the host has built no such nodes itself.
    const [host, guest] = [await install(), await install()]
    expect(host.CodecError).not.toBe(guest.CodecError)
    const mixed = await USES[use]!(host, partFrom(guest))
    expect(mixed).toEqual(await USES[use]!(guest, partFrom(guest)))
    expect(host.fallbacks.count + guest.fallbacks.count).toBe(0)
  })

  it('reports a cut as a cut', async () => {
    const [host, guest] = [await install(), await install()]
    const issue = issueOf(host.struct({ a: guest.array(guest.u8) }).decode(fromHex('02 01')))
    expect(issue).toMatchObject({ code: 'truncated', path: ['a', 1], bitOffset: 16 })
  })

  it('is refused if it is from another release', async () => {
    const host = await install()
    const problem = 'the codec is from another release of bitloom: install only one'
    for (const engines of [{ ...host.u8.engines, revision: host.u8.engines.revision + 1 }, undefined]) {
      const codec = { ...host.u8, engines } as typeof host.u8
      expect(() => host.struct({ codec })).toThrow(new TypeError(`struct: ${problem}`))
      expect(() => host.decodeStream(codec)).toThrow(new TypeError(`decodeStream: ${problem}`))
      expect(() => host.trace(codec, packet)).toThrow(new TypeError(`trace: ${problem}`))
      expect(() => host.delta(codec)).toThrow(new TypeError(`delta: ${problem}`))
    }
  })
})
