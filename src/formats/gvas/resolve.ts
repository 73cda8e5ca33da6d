import { u32, type BitReader } from '../../index.js'
import { isKeyed, unnamedSize, type Catalog, type TypeInfo } from './catalog.js'
import type { Dialect } from './dialect.js'
import {
  areEmptyLists,
  endsLikeLists,
  endsWithNone,
  hasPrefix,
  hasSuffix,
  hasTraceOfList,
  peekBytes,
  startsWithTag,
} from './evidence.js'
import { memo } from './memo.js'
import type { MapHints } from './options.js'
import {
  fillsKeyed,
  likelyStructSpans,
  listSpan,
  nameSpan,
  stringSpan,
  structSpans,
  type Span,
} from './spans.js'
import type { Tag } from './tag.js'
import {
  displayName,
  escapeName,
  lookalike,
  parseParameters,
  printParameters,
  quote,
  UNNAMED,
  type TypeName,
} from './type-name.js'

// Decides how to read a value whose tag is ambiguous. Each guess is tested by skimming, which skips nested properties,
// and the value is then read once. So nesting does not multiply the work, and an error inside is not retried.

export interface Reading {
  readonly type: TypeInfo
  /** Whether the structs that are known to have a binary layout have it here. */
  readonly native: boolean
  readonly isOpaque: boolean
}

export interface Resolver {
  /** For the value that follows a tag. */
  readonly value: (reader: BitReader, name: string, tag: Tag) => Reading
  /** For the `count` structs in the next `size` bytes, whose legacy tag names their type. */
  readonly structs: (reader: BitReader, type: TypeInfo, size: number, count: number) => Reading
}

/** A type that a legacy container may have. */
interface Guess {
  readonly type: TypeInfo
  /** A quick test of the value's bytes, which rules out most wrong guesses. */
  readonly mayFit: (data: Uint8Array) => boolean
}

/** A guess at a container's keys, or at its values. */
interface SideGuess {
  readonly type: TypeName
  /** For a struct that must also hold likely numbers. */
  readonly likely?: Span
}

const BINARY_SIZES = [4, 8, 12, 20, 24, 28, 32]

const BYTE_GUESSES = ['ByteProperty', `ByteProperty(${UNNAMED})`]

const STRING_TYPES = ['StrProperty', 'NameProperty', 'EnumProperty', 'ObjectProperty']

export function resolverOf(dialect: Dialect, catalog: Catalog, hints: MapHints): Resolver {
  const list = listSpan(dialect)
  const nativeSpans = structSpans(dialect)
  // The structs to try, in order. Those with recognizable bytes come before those known only by their size.
  const structGuesses: readonly SideGuess[] = [
    ...[UNNAMED, 'SoftObjectPath', 'GameplayTagContainer', 'UniqueNetIdRepl'].map(structGuess),
    ...[...likelyStructSpans(dialect)].map(([name, likely]) => ({ ...structGuess(name), likely })),
    ...['Guid', ...BINARY_SIZES.map((size) => UNNAMED + size), 'InstancedStruct'].map(structGuess),
  ]
  const { typeInfo } = catalog
  const hasHints = Object.keys(hints).length > 0
  const decoded = (type: TypeInfo, native = type.hasNativeStruct): Reading => ({
    type,
    native,
    isOpaque: false,
  })
  const opaque = (type: TypeInfo, native = type.hasNativeStruct): Reading => ({
    type,
    native,
    isOpaque: true,
  })

  function value(reader: BitReader, name: string, tag: Tag): Reading {
    const type = typeInfo(tag.type, tag.of)
    if (tag.native !== undefined) return flagged(reader, type, tag.native, tag)
    if (tag.type === 'StructProperty') return structs(reader, type, tag.size, 1)
    if (tag.type !== 'ArrayProperty' && !isKeyed(tag.type))
      return type.opaqueBecause ? opaque(type) : decoded(type)
    if (tag.type === 'ArrayProperty' && tag.of === 'ByteProperty')
      return decoded(reader.peek(u32) === tag.size - 4 ? type : typeInfo(tag.type, BYTE_GUESSES[1]))
    return unnamedItems(reader, guessesFor(hinted(type, name)), tag.size)
  }

  /**
   * For a tag with the native flag, which says that some struct in the value has its own serializer. That may still
   * write a list.
   */
  function flagged(reader: BitReader, type: TypeInfo, native: boolean, { size, skipped }: Tag): Reading {
    if (skipped || type.opaqueBecause) return opaque(type, native)
    if (!native || type.unknownStruct === undefined) return decoded(type, native)
    const data = peekBytes(reader, size)
    const isFlagExplained = type.hasNativeStruct && hasTraceOfList(data)
    if (isFlagExplained || fits(type, data)) return decoded(type, native)
    refuseLookalike(reader, type.unknownStruct)
    return opaque(type, native)
  }

  function structs(reader: BitReader, type: TypeInfo, size: number, count: number): Reading {
    if (type.opaqueBecause) return opaque(type)
    if (type.hasGameStruct) return decoded(type)
    if (count === 0) return decoded(type)
    if (type.unknownStruct === undefined)
      return isNamesake(reader, type, size, count) ? decoded(type, false) : decoded(type)
    if (startsWithTag(reader, size))
      return endsWithNone(reader, size) || !hasSuffix(peekBytes(reader, size), count, list)
        ? decoded(type)
        : opaque(type)
    const data = peekBytes(reader, size)
    if (endsLikeLists(data, count) && !hasPrefix(data)) return decoded(type)
    refuseLookalike(reader, type.unknownStruct)
    return opaque(type)
  }

  /** Whether these are lists, though their struct has the name of a native one. A game may reuse such a name. */
  function isNamesake(reader: BitReader, type: TypeInfo, size: number, count: number): boolean {
    // A soft path to an asset such as `DA_Property` starts like a list too.
    if (startsWithTag(reader, size)) return endsWithNone(reader, size)
    if (!areEmptyLists(reader, size, count)) return false
    // A native struct that is made of strings may hold the text `None`, so only one of a fixed size counts.
    return type.name.name === 'ArrayProperty' ? entrySize(type) > 0 : type.layout(true).size !== undefined
  }

  function refuseLookalike(reader: BitReader, struct: string): void {
    const meant = lookalike(struct, catalog.nativeStructs)
    if (meant)
      reader.fail('unknown_tag', `the struct ${quote(struct)} is a damaged ${meant}, or belongs in "structs"`)
  }

  function hinted(type: TypeInfo, name: string): TypeInfo {
    const { name: container, parameters } = type.name
    if (!hasHints || !isKeyed(container)) return type
    const key = [name, displayName(name)].find((each) => Object.hasOwn(hints, each))
    if (key === undefined) return type
    const given = container === 'MapProperty' ? [hints[key]!.key, hints[key]!.value] : [hints[key]!.key]
    const sides = given.map((hint, at) => {
      const stored = parameters[at]?.name
      if (hint === undefined || (stored ?? 'StructProperty') !== 'StructProperty') return stored
      return stored || !hint.endsWith('Property') ? `StructProperty(${escapeName(hint)})` : hint
    })
    return sides.includes(undefined) ? type : typeInfo(container, sides.join(','))
  }

  /** The types that a legacy container may have, the likeliest first. */
  const guessesFor = memo((type: TypeInfo): readonly Guess[] => {
    if (type.opaqueBecause) return [{ type, mayFit: () => true }]
    const [keys, values = [undefined]] = type.name.parameters.map((side): readonly SideGuess[] => {
      if (side.parameters.length > 0) return [{ type: side }]
      if (side.name === 'ByteProperty') return BYTE_GUESSES.map(sideGuess)
      return side.name === 'StructProperty' ? structGuesses : [{ type: side }]
    })
    return keys!
      .flatMap((key, keyRank) =>
        values.map((item, rank) => ({ sides: item ? [key, item] : [key], rank: Math.max(keyRank, rank) })),
      )
      .sort((a, b) => a.rank - b.rank)
      .flatMap(({ sides }) => guessOf(type.name.name, sides) ?? [])
  })

  function guessOf(container: string, sides: readonly SideGuess[]): Guess | undefined {
    const types = sides.map((side) => side.type)
    const spans = sides.map((side) => side.likely ?? spanOf(side.type))
    const isMeasured = isKeyed(container) && !spans.includes(undefined)
    // The test for plausible numbers needs their exact position.
    if (sides.some((side) => side.likely) && (!isMeasured || types.some(isBinary))) return undefined
    return {
      type: typeInfo(container, printParameters(types)),
      mayFit: (data) => !isMeasured || fillsKeyed(data, spans[0]!, spans[1]),
    }
  }

  /** The size of each entry of a container, or NaN if that varies. */
  const entrySize = memo(({ name }: TypeInfo): number =>
    name.parameters.reduce(
      (sum, side) => sum + (typeInfo(side.name, printParameters(side.parameters)).layout(true).size ?? NaN),
      0,
    ),
  )

  /** The span of a type, or `undefined` for the rarer ones, which only their codec can measure. */
  function spanOf({ name, parameters }: TypeName): Span | undefined {
    const type = typeInfo(name, printParameters(parameters))
    const { size } = type.layout(true)
    if (size !== undefined) return size > 0 ? (_, at) => at + size : undefined
    if (name === 'ByteProperty') return nameSpan
    if (STRING_TYPES.includes(name)) return stringSpan
    if (name !== 'StructProperty' || type.hasGameStruct) return undefined
    return type.hasNativeStruct ? nativeSpans.get(parameters[0]!.name) : list
  }

  function unnamedItems(reader: BitReader, guesses: readonly Guess[], size: number): Reading {
    const first = guesses[0]!.type
    if (first.opaqueBecause) return opaque(first)
    if (guesses.length === 1) return decoded(first)
    const data = peekBytes(reader, size)
    for (const { type, mayFit } of guesses) {
      if (!mayFit(data)) continue
      const binarySides = type.name.parameters.filter(isBinary).length
      const skimmed = type.layout(true).skim.decode(data)
      if (skimmed._tag === 'Left') continue
      // With a damaged count, binary structs may add up to the size of what are really lists.
      const entries = skimmed.right.value as object[]
      if (entrySize(type) > 0 ? hasTraceOfList(data) : binarySides > 0 && entries.some(holdsList)) continue
      // With binary structs as both key and value, the boundary between them is unknown.
      return binarySides > 1 ? opaque(type) : decoded(type)
    }
    // Reading it as the guess that got furthest gives an error at the place of the damage.
    if (hasTraceOfList(data)) return decoded(furthest(guesses, data))
    return reader.fail('invalid_value', 'is damaged, or holds a struct that must be named in "maps"')
  }

  function furthest(guesses: readonly Guess[], data: Uint8Array): TypeInfo {
    let best = { type: guesses[0]!.type, reached: -1 }
    for (const { type } of guesses) {
      if (entrySize(type) > 0 || type.name.parameters.some(isBinary)) continue
      const skimmed = type.layout(true).skim.decode(data)
      if (skimmed._tag === 'Left' && skimmed.left.bitOffset > best.reached)
        best = { type, reached: skimmed.left.bitOffset }
    }
    return best.type
  }

  return { value, structs }
}

function sideGuess(type: string): SideGuess {
  return { type: parseParameters(type)[0]! }
}

function structGuess(name: string): SideGuess {
  return sideGuess(`StructProperty(${name})`)
}

function fits(type: TypeInfo, data: Uint8Array): boolean {
  return type.layout(true).skim.decode(data)._tag === 'Right'
}

function isBinary({ parameters }: TypeName): boolean {
  return unnamedSize(parameters[0]?.name ?? '') > 0
}

function holdsList(entry: object): boolean {
  return Object.values(entry).some((part) => part instanceof Uint8Array && hasTraceOfList(part))
}
