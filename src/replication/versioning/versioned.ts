import { demand } from '../../bits/fault.js'
import type { BitReader } from '../../bits/reader.js'
import { isCodec, knownOptions } from '../../codecs/options.js'
import { backendOf, TAG } from '../../core/backend.js'
import type { AnyCodec, Codec, Wrapped } from '../../core/codec.js'
import { checkFits } from '../../core/definition.js'
import { FRAME } from '../../core/engines.js'
import { extentOf, sequence } from '../../core/extent.js'
import { makeCodec, nodeOf, wrapCodec } from '../../core/make.js'
import type { FrameNode, Node } from '../../core/node.js'
import { reportVersion } from './decode.js'
import { unknownVersion, versionTaken, type VersionedDescription } from './known.js'
import { stagesNode, type Migration, type Stage } from './migrations.js'
import { checkVersion, pinnedNode, underVersion } from './scope.js'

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
  options: VersionedOptions = {},
): VersionedCodec<T> {
  demand(!isCodec(versions), 'versioned', 'the versions come first, and then the codec')
  knownOptions(options, 'versioned', ['header', 'acceptNewer'])
  const header = options.header && nodeOf(options.header, 'versioned', 'header')
  demand(!header || !extentOf(header).greedy, 'versioned', 'the header cannot take the rest of the input')
  const none: VersionedDescription = {
    type: 'versioned',
    versions: [],
    acceptsNewer: options.acceptNewer === true,
    parts: header ? { header } : {},
  }
  return append(none, [], { versions: [versions].flat(), node: nodeOf(codec, 'versioned') }, 'versioned')
}

/**
 * A part that is always in one version, whatever the version around it. It adds no bits.
 *
 * @example const Replay = struct({ frames: array(Frame), level: atVersion(4, Level) })
 */
export function atVersion<C extends AnyCodec>(version: number, codec: C): Wrapped<C> {
  return wrapCodec(codec, pinnedNode(nodeOf(codec, 'atVersion'), checkVersion(version, 'atVersion'), 0))
}

function append<T>(
  before: VersionedDescription,
  earlier: readonly Stage[],
  stage: Stage,
  caller: string,
): VersionedCodec<T> {
  demand(stage.versions.length > 0, caller, 'give at least one version')
  const { header } = before.parts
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
  const description = { ...before, versions }
  const stages = [...earlier, stage]
  const migrate: VersionedCodec<T>['migrate'] = (later, codec, migration) => {
    const { up, down } = (migration ?? {}) as Migration<unknown, unknown>
    demand(typeof up === 'function', 'migrate', 'give { up }, a function from the previous value to this one')
    demand(down === undefined || typeof down === 'function', 'migrate', 'down must be a function')
    const next = {
      versions: [later].flat(),
      node: nodeOf(codec, 'migrate', 'the layout'),
      migration: { up, down },
    }
    return append(description, stages, next, 'migrate')
  }
  return makeCodec(versionedNode(description, stagesNode(stages)), { versions, migrate })
}

function versionedNode(description: VersionedDescription, child: Node): FrameNode {
  const { versions, acceptsNewer } = description
  const { header } = description.parts
  const newest = versions.at(-1)!
  const versionRead = (reader: BitReader): number => {
    const found = (header ? backendOf(reader).readerOf(header, TAG)(reader) : reader.activeVersion) as number
    if (acceptsNewer && Number.isInteger(found) && found > newest) return found
    if (!header) return versionTaken(description, found, reader.versionScopes > 0)
    return versions.includes(found) ? found : unknownVersion(found, versions)
  }
  return {
    kind: 'frame',
    engine: FRAME,
    description,
    setsVersion: true,
    child,
    extent: (inner) => ({ ...(header ? sequence(extentOf(header), inner) : inner), exact: false }),
    write(writer, value, writeChild) {
      const version = versionTaken(description, writer.activeVersion, writer.versionScopes > 0)
      if (header) backendOf(writer).writerOf(header, TAG)(writer, version)
      underVersion(writer, version, writer.versionScopes + 1, writeChild, value)
    },
    read(reader, readChild) {
      const version = versionRead(reader)
      reportVersion(reader, version)
      const isShared = !header && reader.versionScopes > 0
      return underVersion(
        reader,
        isShared ? version : Math.min(version, newest),
        reader.versionScopes + 1,
        readChild,
      )
    },
  }
}
