import {
  bind,
  bytes,
  custom,
  littleEndian,
  optional,
  struct,
  u8,
  type AnyCodec,
  type Codec,
} from '../../index.js'
import { checkObject, demand, refuse } from '../checks.js'
import { dialectOf, type Dialect } from './dialect.js'
import { EXAMPLES } from './examples.js'
import { header as headerCodec } from './header.js'
import { memo } from './memo.js'
import type { GameStructs, GvasOptions, MapHints } from './options.js'
import { propertiesCodec } from './properties.js'
import { readExtensionFlags, refuseDetail, writeExtensionFlags } from './tag.js'
import type { SaveContent, SaveGame, SaveHeader } from './values.js'

/** Low enough that a save which was read also fits on the stack when it is written, cloned or traced. */
const MAX_DEPTH = 100

/**
 * An Unreal `SaveGame` file, from engine 4.12 on. It takes the rest of its input or block. What it reads is written
 * back byte for byte, and sizes are worked out afresh, so the value can be edited.
 *
 * @example
 * const save = gvas().decodeOrThrow(file)
 * property(save.body.properties, 'Gold', 'IntProperty').value += 100
 * const edited = gvas().encode(save)
 */
export function gvas<Body = SaveContent>(options: GvasOptions<Body> = {}): Codec<SaveGame<Body>> {
  checkOptions(options)
  const { body, structs, maps } = options
  if (!body && !structs && !maps) return (plainSave ??= saveCodec(plainContent)) as Codec<SaveGame<Body>>
  const hints = Object.fromEntries(Object.entries(maps ?? {}).map(([name, hint]) => [name, { ...hint }]))
  const content = structs || maps ? contentCodecs({ ...structs }, hints) : plainContent
  if (!body) return saveCodec(content) as Codec<SaveGame<Body>>
  const bodies = memo((dialect: string) => {
    const codec = body(content(dialect))
    demand(isCodec(codec), 'gvas', 'body must give a codec')
    return codec
  })
  // Builds one body now, so that a mistake in `body` throws here and not when a file is read.
  bodies(keyOf(EXAMPLES[0]!.header))
  return saveCodec(bodies) as Codec<SaveGame<Body>>
}

let plainSave: AnyCodec | undefined
const plainContent = /* @__PURE__ */ contentCodecs({}, {})

/** A header's dialect as text, which is the cache key of its codecs. */
function keyOf(header: SaveHeader): string {
  return JSON.stringify(dialectOf(header))
}

function saveCodec<Body>(bodyFor: (dialect: string) => Codec<Body>): AnyCodec {
  const codec = custom<SaveGame<Body>>({
    name: 'unreal.gvas',
    // These fit only if `body` keeps the content's value. Otherwise property tests build saves from the parts.
    examples: EXAMPLES as SaveGame<Body>[],
    json: struct({ header: headerCodec }).pipe(bind('body', ({ header }) => bodyFor(keyOf(header)))) as Codec<
      SaveGame<Body>
    >,
    read(reader) {
      const header = reader.within('header', () => reader.read(headerCodec))
      return { header, body: reader.within('body', () => reader.read(bodyFor(keyOf(header)))) }
    },
    write(writer, save) {
      const { header, body } = checkObject(save)
      writer.within('header', () => writer.write(headerCodec, header))
      writer.within('body', () => writer.write(bodyFor(keyOf(header)), body))
    },
  })
  return littleEndian(codec).with({ maxDepth: MAX_DEPTH })
}

function contentCodecs(structs: GameStructs, maps: MapHints): (dialect: string) => Codec<SaveContent> {
  return memo((key) => contentCodec(JSON.parse(key) as Dialect, structs, maps))
}

function contentCodec(dialect: Dialect, structs: GameStructs, maps: MapHints): Codec<SaveContent> {
  const list = propertiesCodec(dialect, structs, maps)
  return custom<SaveContent>({
    name: 'unreal.gvas.content',
    examples: EXAMPLES.map(({ body }) => body),
    json: struct({ overrideOperation: optional(u8), properties: list, trailer: trailerCodec }),
    read(reader) {
      const overrides = dialect.tagExtensions &&
        readExtensionFlags(reader, ': does the game have a header of its own here?') && {
          overrideOperation: reader.read(u8),
        }
      const properties = reader.within('properties', () => reader.read(list))
      return { ...overrides, properties, trailer: reader.within('trailer', () => reader.read(trailerCodec)) }
    },
    write(writer, content) {
      const { overrideOperation: operation, properties, trailer } = checkObject(content)
      if (dialect.tagExtensions) writeExtensionFlags(writer, operation !== undefined)
      else if (operation !== undefined) refuseDetail(writer, 'overrideOperation')
      if (operation !== undefined) writer.within('overrideOperation', () => writer.write(u8, operation))
      writer.within('properties', () => writer.write(list, properties))
      writer.within('trailer', () => writer.write(trailerCodec, trailer))
    },
  })
}

/** The remaining bytes. With `'rest'`, each enclosing `custom` codec would read back all that it wrote. */
const trailerCodec = /* @__PURE__ */ custom<Uint8Array>({
  name: 'bytes',
  json: /* @__PURE__ */ bytes(),
  read: (reader) => uncut(reader.readBytes(Math.floor(reader.remainingBits / 8))),
  write(writer, trailer) {
    writer.writeBytes(trailer)
    uncut(trailer)
  },
})

/** The engine writes four zeros, and some games write nothing. Anything in between was cut short. */
function uncut(trailer: Uint8Array): Uint8Array {
  const isCut = trailer.length > 0 && trailer.length < 4 && trailer.every((byte) => byte === 0)
  return isCut ? refuse('truncated', `has only ${trailer.length} of its 4 zeros`) : trailer
}

function checkOptions<Body>(options: GvasOptions<Body>): void {
  const isRecord = (value: unknown): boolean => typeof value === 'object' && value !== null && !isCodec(value)
  demand(isRecord(options), 'gvas', 'expected an object of options')
  const { body, structs = {}, maps = {}, ...others } = options
  for (const name in others) demand(false, 'gvas', `has no option ${name}, only body, structs and maps`)
  demand(body === undefined || typeof body === 'function', 'gvas', 'body must be a function')
  demand(isRecord(structs) && isRecord(maps), 'gvas', 'structs and maps must be objects')
  for (const [name, codec] of Object.entries(structs))
    demand(codec === 'opaque' || isCodec(codec), 'gvas', `structs.${name} must be a codec or 'opaque'`)
  const isSide = ([side, name]: [string, unknown]): boolean =>
    (side === 'key' || side === 'value') && (name === undefined || typeof name === 'string')
  for (const [name, hint] of Object.entries(maps))
    demand(
      isRecord(hint) && Object.entries(hint).every(isSide),
      'gvas',
      `maps.${name} must be { key, value } of names`,
    )
}

function isCodec(value: unknown): boolean {
  return typeof (value as Partial<Codec<unknown>> | undefined)?.decodeOrThrow === 'function'
}
