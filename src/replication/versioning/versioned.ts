import { inVersion } from '../../bits/ambient.js'
import { runUnder } from '../../bits/cursor.js'
import { demand } from '../../bits/fault.js'
import type { ReadCursor } from '../../bits/reader.js'
import { TAG } from '../../runtime/backend.js'
import type { AnyCodec, Codec, Infer, Wrapped } from '../../runtime/codec.js'
import { checkFits } from '../../runtime/definition.js'
import { runBy } from '../../runtime/engines.js'
import { frameEngine } from '../../runtime/frames.js'
import { makeCodec, nodeOf, wrapCodec } from '../../runtime/make.js'
import { demandType, isCodec, knownOptions, noOptions } from '../../runtime/options.js'
import { checkSpelling } from '../../runtime/spelling.js'
import { backendOf } from '../../runtime/warming.js'
import type { VersionedNode } from '../../schema/frames.js'
import { extentOf, measureVersioned } from '../../schema/measure.js'
import { unknownVersion, versionTaken } from '../../schema/versions.js'
import { reportVersion } from './decode.js'
import { stagesNode, type Migration, type Stage } from './migrations.js'
import { checkVersion, pinnedNode } from './scope.js'

/** Settings for {@link versioned}. */
export interface VersionedOptions {
  /** The codec of a version in front of the value. Default: none, so the version comes from outside. */
  readonly header?: Codec<number> | undefined
  /**
   * Read a version above the newest as if it were the newest. That is sound only if later versions do no more
   * than append to blocks that skip, and add cases to unions with a fallback. Default: `false`.
   */
  readonly acceptNewer?: boolean | undefined
}

/** A codec that reads every version of a payload as today's type. */
export interface VersionedCodec<T> extends Codec<T> {
  /** The known versions, from the oldest to the newest. */
  readonly versions: readonly number[]
  /**
   * A codec with one more layout, for later versions. Its type is that layout's, and older payloads get there
   * through each `up` in turn.
   */
  readonly migrate: <New>(
    versions: number | readonly number[],
    codec: Codec<New>,
    migration: NoInfer<Migration<T, New>>,
  ) => VersionedCodec<New>
}

/**
 * A payload that knows its versions: the header if there is one, then the value in that version's layout. The
 * version reaches every field inside. It writes the newest unless the call asks for another, and one that is
 * not listed is `unknown_version`.
 *
 * @example
 * const Save = versioned(1, struct({ gold: u8 }), { header: u8 }).migrate(2, struct({ copper: u32 }), {
 *   up: ({ gold }) => ({ copper: gold * 100 }),
 * })
 */
export function versioned<T>(
  versions: number | readonly number[],
  codec: Codec<T>,
  options?: VersionedOptions,
): VersionedCodec<T>
/** The same for a codec whose type is a union or unknown. */
export function versioned<C extends AnyCodec>(
  versions: number | readonly number[],
  codec: C,
  options?: VersionedOptions,
): VersionedCodec<Infer<C>>
export function versioned<T>(
  versions: number | readonly number[],
  codec: AnyCodec,
  options: VersionedOptions = {},
): VersionedCodec<T> {
  demand(!isCodec(versions), 'versioned', 'the versions come first, and then the codec')
  const { acceptNewer = false } = knownOptions(options, 'versioned', ['header', 'acceptNewer'])
  demandType('versioned', 'acceptNewer', acceptNewer, 'boolean')
  const header = options.header && nodeOf(options.header, 'versioned', 'header')
  demand(!header || !extentOf(header).greedy, 'versioned', 'the header cannot take the rest of the input')
  const none = { versions: [], acceptsNewer: acceptNewer, header }
  return append(none, [], { versions: [versions].flat(), node: nodeOf(codec, 'versioned') }, 'versioned')
}

/**
 * A part that is always in one version, whatever the version around it. It adds no bits.
 *
 * @example const Replay = struct({ frames: array(Frame), level: atVersion(4, Level) })
 */
export function atVersion<C extends AnyCodec>(version: number, codec: C): Wrapped<C> {
  noOptions('atVersion', arguments[2])
  return wrapCodec(codec, pinnedNode(nodeOf(codec, 'atVersion'), checkVersion(version, 'atVersion'), false))
}

function append<T>(
  before: Pick<VersionedNode, 'versions' | 'acceptsNewer' | 'header'>,
  earlier: readonly Stage[],
  stage: Stage,
  caller: string,
): VersionedCodec<T> {
  demand(stage.versions.length > 0, caller, 'give at least one version')
  const { header } = before
  let last = before.versions.at(-1) ?? -1
  for (const version of stage.versions) {
    demand(
      checkVersion(version, caller) > last,
      caller,
      `versions must ascend, but ${version} follows ${last}`,
    )
    const name = `version ${version}`
    if (header)
      demand(
        checkFits(header, version, caller, name) === version,
        caller,
        `${name} does not survive the header`,
      )
    last = version
  }
  const versions = Object.freeze([...before.versions, ...stage.versions])
  const settings = { ...before, versions }
  const stages = [...earlier, stage]
  const migrate: VersionedCodec<T>['migrate'] = (later, codec, migration) => {
    const { up, down } = checkSpelling(migration ?? {}, 'migrate', ['down']) as Migration<unknown, unknown>
    demand(typeof up === 'function', 'migrate', 'give { up }, a function from the previous value to this one')
    demand(down === undefined || typeof down === 'function', 'migrate', 'down must be a function')
    const next = {
      versions: [later].flat(),
      node: nodeOf(codec, 'migrate', 'the layout'),
      migration: { up, down },
    }
    return append(settings, stages, next, 'migrate')
  }
  const node = runBy(VERSIONED, { kind: 'frame', frame: 'versioned', child: stagesNode(stages), ...settings })
  return makeCodec(node, { versions, migrate })
}

const VERSIONED = /* @__PURE__ */ frameEngine<VersionedNode>(measureVersioned, (node) => {
  const { versions, acceptsNewer, header } = node
  const newest = versions.at(-1)!
  const versionRead = (reader: ReadCursor): number => {
    const found = (header ? backendOf(reader).readerOf(header, TAG)(reader) : reader.version) as number
    if (acceptsNewer && Number.isInteger(found) && found > newest) return found
    if (!header) return versionTaken(node, reader.ambient)
    return versions.includes(found) ? found : unknownVersion(found, versions)
  }
  return {
    write(writer, value, writeChild) {
      const version = versionTaken(node, writer.ambient)
      if (header) backendOf(writer).writerOf(header, TAG)(writer, version)
      runUnder(writer, inVersion(writer.ambient, version, true), writeChild, value)
    },
    read(reader, readChild) {
      const { ambient } = reader
      const version = versionRead(reader)
      reportVersion(reader, version)
      const isShared = !header && ambient.isVersioned
      return runUnder(
        reader,
        inVersion(ambient, isShared ? version : Math.min(version, newest), true),
        readChild,
      )
    },
  }
})
