import assert from 'node:assert/strict'
import {
  array,
  arrayUntil,
  checksummed as withChecksum,
  decodeStream,
  f32,
  magic,
  string,
  struct,
  u16,
  u32,
  vec3,
  type Codec,
  type Infer,
} from 'bitloom'
import type { Metrics } from '../../harness/suite.js'

const Building = struct({ id: u32, position: vec3(f32), name: string(), residents: array(u16) })
type Building = Infer<typeof Building>
const City = array(Building)
const OpenCity = arrayUntil(Building, magic([0xff, 0xff, 0xff, 0xff]))

const CHUNK_BYTES = 1 << 16
/** Every record has this size, so a file's size gives their count. */
const RECORD_BYTES = 40
const WARM_UP_BYTES = 400_000

export const handWritten = (size: number): Promise<Metrics> =>
  decodeFile(array(Building, { length: u32 }), size, async (file) => readByHand(file))

export const whole = (size: number): Promise<Metrics> =>
  decodeFile(City, size, async (file) => City.decodeOrThrow(file))

export function checksummed(size: number): Promise<Metrics> {
  const Checked = withChecksum(City)
  return decodeFile(Checked, size, async (file) => Checked.decodeOrThrow(file))
}

export const unframed = (size: number): Promise<Metrics> =>
  decodeFile(OpenCity, size, (file) => onlyMessage(file, CHUNK_BYTES))

export const trickle = (size: number): Promise<Metrics> =>
  decodeFile(OpenCity, size, (file) => onlyMessage(file, 1), 8000)

/** The records are dropped as they come, so what is held before the last one is the stream's own. */
export async function messages(size: number): Promise<Metrics> {
  const fileOf = (bytes: number): Uint8Array =>
    array(Building, { length: bytes / RECORD_BYTES }).encode(buildings(bytes))
  const file = fileOf(size)
  const open = (bytes: Uint8Array): ReadableStreamDefaultReader<Building> =>
    chunksOf(bytes, CHUNK_BYTES).pipeThrough(decodeStream(Building)).getReader()
  for (const warm = open(fileOf(WARM_UP_BYTES)); !(await warm.read()).done;);
  const last = size / RECORD_BYTES - 1
  const { result: reader, metrics } = await measured(async () => {
    const reader = open(file)
    for (let index = 0; index < last; index++) await reader.read()
    return reader
  })
  assert.deepEqual((await reader.read()).value, building(last))
  return { ...metrics, bytes: file.length }
}

async function decodeFile(
  codec: Codec<Building[]>,
  size: number,
  decode: (file: Uint8Array) => Promise<Building[]>,
  warmUpBytes = WARM_UP_BYTES,
): Promise<Metrics> {
  const file = codec.encode(buildings(size))
  for (let round = 0; round < 5; round++) await decode(codec.encode(buildings(warmUpBytes)))
  const { result, metrics } = await measured(() => decode(file))
  assert.deepEqual([result.length, result.at(-1)], [size / RECORD_BYTES, building(size / RECORD_BYTES - 1)])
  return { ...metrics, bytes: file.length }
}

/** CPU time includes the garbage collector's threads, and is less disturbed by other processes than the clock. */
async function measured<R>(work: () => Promise<R>): Promise<{ result: R; metrics: Metrics }> {
  const before = bytesInUse()
  const start = process.cpuUsage()
  const result = await work()
  const { user, system } = process.cpuUsage(start)
  return { result, metrics: { ms: (user + system) / 1e3, heldMB: Math.max(bytesInUse() - before, 0) / 1e6 } }
}

function bytesInUse(): number {
  // Buffers that the first collection finds dead are freed by the time of the second.
  gc!()
  gc!()
  const { heapUsed, arrayBuffers } = process.memoryUsage()
  return heapUsed + arrayBuffers
}

async function onlyMessage(file: Uint8Array, chunkBytes: number): Promise<Building[]> {
  return (await chunksOf(file, chunkBytes).pipeThrough(decodeStream(OpenCity)).getReader().read()).value!
}

function chunksOf(file: Uint8Array, chunkBytes: number): ReadableStream<Uint8Array> {
  let at = 0
  return new ReadableStream({
    pull: (controller) =>
      at < file.length ? controller.enqueue(file.subarray(at, (at += chunkBytes))) : controller.close(),
  })
}

function readByHand(file: Uint8Array): Building[] {
  const text = Buffer.from(file.buffer)
  const numbers = new DataView(file.buffer)
  const city: Building[] = []
  for (let at = 4; at < file.length;) {
    const id = numbers.getUint32(at, true)
    const position = {
      x: numbers.getFloat32(at + 4, true),
      y: numbers.getFloat32(at + 8, true),
      z: numbers.getFloat32(at + 12, true),
    }
    const name = text.toString('utf8', at + 17, (at += 17 + file[at + 16]!))
    const residents = new Array<number>(file[at++]!)
    for (let index = 0; index < residents.length; index++, at += 2)
      residents[index] = numbers.getUint16(at, true)
    city.push({ id, position, name, residents })
  }
  return city
}

function buildings(size: number): Building[] {
  return Array.from({ length: size / RECORD_BYTES }, (_, id) => building(id))
}

function building(id: number): Building {
  return {
    id,
    position: { x: (id % 4096) / 4, y: 0.5, z: (id >> 12) / 4 },
    name: `house-${String(id).padStart(8, '0')}`,
    residents: [id & 0xffff, 1, 2, 3],
  }
}
