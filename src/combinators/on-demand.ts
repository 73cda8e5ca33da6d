import { Ambient, withBinding } from '../bits/ambient.js'
import { runUnder } from '../bits/cursor.js'
import { demand, toError, toFault } from '../bits/fault.js'
import { loadBytes } from '../bits/runs.js'
import { lengthOf, type Length } from '../codecs/sizing.js'
import { withWriter } from '../runtime/aside.js'
import type { Backend, ReadStep } from '../runtime/backend.js'
import type { AnyCodec, Codec, Infer } from '../runtime/codec.js'
import { runBy } from '../runtime/engines.js'
import { frameEngine } from '../runtime/frames.js'
import { countReader } from '../runtime/interpreter/counts.js'
import { Job } from '../runtime/job.js'
import { BYTES } from '../runtime/kinds.js'
import { makeCodec, nodeOf } from '../runtime/make.js'
import { checkMessageEnd, decodeMessage, expectEnd, type ReadJob } from '../runtime/message.js'
import { knownOptions } from '../runtime/options.js'
import { SPACE } from '../runtime/space.js'
import { backendOf } from '../runtime/warming.js'
import { hasFreePointer } from '../schema/children.js'
import { isPrimitive, type Provided } from '../schema/contexts.js'
import type { OnDemandNode } from '../schema/frames.js'
import type { NamedLength } from '../schema/node.js'
import { readBlock } from './block.js'
import { structNode } from './shape.js'

/** The value of {@link onDemand}. To make a new one, write `{ value }`. */
export interface OnDemand<T> {
  /** Decoded when it is first asked for, which throws `CodecError` if the block is damaged. */
  value: T
}

/** Settings for {@link onDemand}. */
export interface OnDemandOptions {
  /** How the block's size in bytes is known, as for `bytes`. Default: a `varuint` in front. */
  readonly length?: Length | Codec<bigint> | undefined
}

/**
 * A block that is decoded only when its `value` is first asked for. Until then it is written back as it was read.
 *
 * @example const World = struct({ name: string(), regions: array(onDemand(Region, { length: u32 })) })
 */
export function onDemand<C extends AnyCodec>(
  codec: C,
  options: OnDemandOptions = {},
): Codec<OnDemand<Infer<C>>> {
  const { length } = knownOptions(options, 'onDemand', ['length'])
  const content = nodeOf(codec, 'onDemand')
  demand(
    !hasFreePointer(content),
    'onDemand',
    'a pointer cannot point out of it: wrap the content in addressSpace',
  )
  return makeCodec(
    runBy(ON_DEMAND, {
      kind: 'frame',
      frame: 'onDemand',
      child: structNode([{ key: 'value', node: content, presence: 'required' }], 'onDemand'),
      stored: runBy(BYTES, {
        kind: 'bytes',
        length: lengthOf(length, Infinity, 'onDemand'),
        maxLength: Infinity,
      }),
    }),
  )
}

/** A block that is not decoded yet: its bytes, and the settings needed to decode them. */
interface Unopened {
  readonly node: OnDemandNode
  readonly bytes: Uint8Array
  readonly ambient: Ambient
}

const unopened = /* @__PURE__ */ new WeakMap<object, Unopened>()
const jobs = /* @__PURE__ */ new WeakMap<OnDemandNode, ReadJob<undefined, unknown>>()

const ON_DEMAND = /* @__PURE__ */ frameEngine<OnDemandNode>(
  ({ stored, child }) => ({ ...stored.extent, exact: child.extent.exact }),
  (node) => ({
    write(writer, value, writeChild) {
      const ambient = selfContained(writer.ambient)
      const block = unopened.get(value as object)
      const bytes =
        block?.node === node && meanTheSame(block.ambient, ambient)
          ? block.bytes
          : withWriter(writer, (inner) => {
              inner.ambient = ambient
              try {
                writeChild(inner, value)
                checkMessageEnd(inner)
              } catch (thrown) {
                throw Object.assign(toFault(thrown), { bitOffset: writer.position })
              }
              return inner.toBytes()
            })
      backendOf(writer).writerOf(node.stored)(writer, bytes)
    },
    read(reader, readChild) {
      const { length } = node.stored
      const bits = 8 * countReader(length, Infinity, 8, 'byte', backendOf(reader))(reader)
      if (length.rule === 'rest') reader.restLimit ||= reader.position + bits + 8
      const ambient = selfContained(reader.ambient)
      if (!(reader.backend as Backend).readsAll && canWait(node, ambient)) {
        const position = reader.skip(bits)
        return deferred(
          { node, bytes: loadBytes(reader.bytes, position, bits / 8), ambient },
          position - reader.start,
        )
      }
      const readContent: ReadStep = () => expectEnd(runUnder(reader, ambient, readChild), reader)
      return readBlock(reader, bits, readContent, () => {})
    },
  }),
)

/**
 * Whether decoding can be put off. It cannot for a case of `tagged`, which has a key besides the value, or under a
 * context whose value is an object, which may be mutated meanwhile.
 */
function canWait({ original }: OnDemandNode, ambient: Ambient): boolean {
  return !original && !ambient.references && contextsOf(ambient).every(([, value]) => isPrimitive(value))
}

function deferred(block: Unopened, bitOffset: number): OnDemand<unknown> {
  let content: unknown
  const result = {
    get value(): unknown {
      const waiting = unopened.get(result)
      if (waiting) content = open(waiting, bitOffset)
      unopened.delete(result)
      return content
    },
    set value(given: unknown) {
      unopened.delete(result)
      content = given
    },
  }
  unopened.set(result, block)
  return result
}

function open({ node, bytes, ambient }: Unopened, bitOffset: number): unknown {
  if (!jobs.has(node)) jobs.set(node, new Job((backend): ReadStep => backend.readerOf(node.child)))
  try {
    return (decodeMessage(jobs.get(node)!, undefined, bytes, ambient, expectEnd) as OnDemand<unknown>).value
  } catch (thrown) {
    throw toError(toFault(thrown, 0), -bitOffset)
  }
}

/** Without the lengths and pointers of a call that may be over by the time the block is opened. */
function selfContained(outer: Ambient): Ambient {
  const kept = bindingsOf(outer).filter(([key]) => key !== SPACE && !isLength(key))
  const bare = Object.assign(new Ambient(outer), { bindings: undefined, journal: undefined })
  return kept.reduceRight<Ambient>((inner, [key, value]) => withBinding(inner, key, value), bare)
}

/** Innermost first. */
function bindingsOf({ bindings }: Ambient): [key: unknown, value: unknown][] {
  const found: [unknown, unknown][] = []
  for (let each = bindings; each; each = each.outer) found.push([each.key, each.value])
  return found
}

function contextsOf(ambient: Ambient): [key: unknown, value: unknown][] {
  return bindingsOf(ambient)
    .filter(([key]) => 'fallback' in Object(key))
    .map(([key, provided]) => [key, (provided as Provided).value])
}

function isLength(key: unknown): key is NamedLength {
  return 'stored' in Object(key)
}

function meanTheSame(read: Ambient, written: Ambient): boolean {
  const [before, after] = [contextsOf(read).flat(), contextsOf(written).flat()]
  return (
    read.bigEndian === written.bigEndian &&
    (read.version ?? Infinity) === written.version &&
    before.length === after.length &&
    before.every((each, index) => Object.is(each, after[index]))
  )
}
