import { boundValue, withBinding } from '../../bits/ambient.js'
import { runUnder } from '../../bits/cursor.js'
import { demandInteger } from '../../bits/fault.js'
import { checkRest, markRest } from '../../bits/limits.js'
import type { ReadCursor } from '../../bits/reader.js'
import { loadBytes } from '../../bits/runs.js'
import { putBits, type WriteCursor } from '../../bits/writer.js'
import type { ReadStep, WriteStep } from '../../runtime/backend.js'
import type { AnyCodec, Codec, Infer, Wrapped } from '../../runtime/codec.js'
import { runBy } from '../../runtime/engines.js'
import { frameEngine } from '../../runtime/frames.js'
import { makeCodec, nodeOf, wrapCodec } from '../../runtime/make.js'
import { demandType, knownOptions } from '../../runtime/options.js'
import { draftOf, SPACE, type Draft, type DraftTarget } from '../../runtime/space.js'
import { checkObject } from '../../schema/codes.js'
import type { AddressSpaceNode } from '../../schema/frames.js'
import { padded } from '../../schema/measure.js'
import { readBlock, writeBlock } from '../block.js'
import { FIND_KEPT, withKept } from '../kept.js'
import { settle } from '../passes.js'
import { Arranger, type Places } from './arrange.js'
import type { ReadSpace } from './follow.js'
import { arrangementOf, layoutOf, type FileLayout } from './layout.js'

/** Settings for {@link addressSpace}. */
export interface AddressSpaceOptions {
  /**
   * How many times over its pointers may read the bytes of the space, with another megabyte for each call. More is
   * `limit_exceeded`. It bounds what many pointers at one target can cost. Default: 16.
   */
  readonly maxRereads?: number | undefined
}

/** The value of {@link addressSpace} with `keep`. */
export interface WithLayout<T> {
  /** The content. */
  value: T
  /** How the file was arranged. Without it, the targets are written in the order of their pointers. */
  layout?: FileLayout
}

/**
 * Like `addressSpace` without `keep`, but the value holds the file's layout too: the targets' order, what they
 * shared, and the bytes in between. An untouched file comes back identical, and an edited one is laid out anew.
 */
export function addressSpace<C extends AnyCodec>(
  codec: C,
  options: AddressSpaceOptions & { readonly keep: true },
): Codec<WithLayout<Infer<C>>>
/**
 * The origin of the offsets of the pointers inside it. It takes the rest of its block: the codec's own bits, and then
 * the targets. Bytes that nothing points at are passed over.
 *
 * @example const Index = addressSpace(array(pointer(string(), { offset: u16 }), { length: u8 }))
 */
export function addressSpace<C extends AnyCodec>(
  codec: C,
  options?: AddressSpaceOptions & { readonly keep?: false | undefined },
): Wrapped<C>
export function addressSpace(
  codec: AnyCodec,
  options: AddressSpaceOptions & { readonly keep?: boolean | undefined } = {},
): AnyCodec {
  const root = nodeOf(codec, 'addressSpace')
  const { keep: keeps = false, maxRereads = 16 } = knownOptions(options, 'addressSpace', [
    'keep',
    'maxRereads',
  ])
  demandType('addressSpace', 'keep', keeps, 'boolean')
  if (maxRereads !== Infinity) demandInteger('addressSpace', 'maxRereads', maxRereads, 1)
  const child = keeps ? withKept(root, 'layout', 'addressSpace') : root
  const node = runBy(ADDRESS_SPACE, { kind: 'frame', frame: 'addressSpace', child, keeps, maxRereads })
  return keeps ? makeCodec(node) : wrapCodec(codec, node)
}

/**
 * A varint offset that gets wider moves other targets, which may widen their offsets, at one pass each. After this
 * many, all get the widest room.
 */
const MAX_TIGHT_PASSES = 32
/** Shared targets that hold pointers are separated one level in each pass. After this many, all sharing is given up. */
const MAX_CLASHES = 4

const ADDRESS_SPACE = /* @__PURE__ */ frameEngine<AddressSpaceNode>(
  ({ child }) => ({ ...padded(child, 8), maxBits: Infinity, greedy: true }),
  (node) => ({
    write: (writer, value, writeRoot) => writeSpace(node, writer, value, writeRoot),
    read: (reader, readRoot) => readSpace(node, reader, readRoot),
  }),
)

function readSpace({ keeps, maxRereads }: AddressSpaceNode, reader: ReadCursor, readRoot: ReadStep): unknown {
  const size = Math.floor(reader.remainingBits / 8)
  const space: ReadSpace = {
    start: reader.position,
    size,
    visits: keeps ? [] : undefined,
    forgetVisit: () => void space.visits!.pop(),
    uncountedFrom: Infinity,
  }
  // A nested address space gets no allowance of its own, because the outer one's already covers its bytes.
  if ((draftOf(reader) || !boundValue(reader.ambient, SPACE)) && size > 0)
    reader.reread -= Math.min(size * maxRereads, Math.max(reader.ambient.maxBytes, size * 2))
  let ambient = withBinding(reader.ambient, SPACE, space)
  if (keeps) ambient = withBinding(ambient, FIND_KEPT, () => layoutOf(space, reader))
  const value = readBlock(
    reader,
    size * 8,
    () => runUnder(reader, ambient, readRoot),
    () => {},
  )
  markRest(reader, 8)
  return value
}

/** What the passes over a space have found so far. */
interface Attempt {
  readonly layout: unknown
  readonly arranger: Arranger
  offsets: readonly number[] | undefined
}

function writeSpace(
  { keeps }: AddressSpaceNode,
  writer: WriteCursor,
  value: unknown,
  writeRoot: WriteStep,
): void {
  const start = writer.position
  const layout = keeps ? checkObject(value).layout : undefined
  let passes = 0
  let clashes = 0
  settle<Attempt>(writer, MAX_TIGHT_PASSES * 2, 'the offsets do not settle', (outer, finding) => {
    if (!finding.value || finding.value.layout !== layout)
      finding.value = { layout, arranger: new Arranger(arrangementOf(layout)), offsets: undefined }
    const attempt = finding.value
    const { arranger } = attempt
    if (passes++ === MAX_TIGHT_PASSES) {
      arranger.makeRoom()
      attempt.offsets = undefined
    }
    const draft: Draft = {
      targets: [],
      offsets: attempt.offsets,
      plan: arranger,
      holder: { writer, pointers: [] },
      byteCount: 0,
      isTrial: false,
    }
    const root = { size: 0, restLimit: 0 }
    const writeContent: WriteStep = () => {
      runUnder(writer, withBinding(outer, SPACE, draft), writeRoot, value)
      root.restLimit = writer.restLimit
    }
    root.size = writeBlock(writer, value, writeContent, 8) / 8
    const { targets } = draft
    const arrange = (): Places => {
      const places = arranger.place(root, targets)
      attempt.offsets = places.starts.map((place, index) => place / targets[index]!.node.unit)
      return places
    }

    const places = arrange()
    const isRight = ({ node, bytes }: DraftTarget, index: number): boolean =>
      !bytes || typeof node.offset === 'number' || draft.offsets?.[index] === attempt.offsets![index]
    if (!targets.every(isRight)) return false
    checkRest(root, start + places.size * 8)
    writer.need((places.size - root.size) * 8)
    // A failed try leaves bytes behind, which a caller's own buffer must not get.
    const isInPlace = writer.grows && start % 8 === 0
    const all = isInPlace
      ? writer.bytes.subarray(start / 8, start / 8 + places.size).fill(0, root.size)
      : loadBytes(writer.bytes, start, root.size, new Uint8Array(places.size))
    if (!arranger.assemble(all, root.size, targets, places)) {
      if (++clashes === MAX_CLASHES) arranger.evictShared()
      arrange()
      return false
    }
    if (isInPlace) writer.position = start + places.size * 8
    else putBits(writer, all, root.size * 8, (places.size - root.size) * 8)
    return true
  })
  markRest(writer, 8)
}
