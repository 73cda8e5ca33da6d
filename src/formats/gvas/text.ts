import {
  bigInt,
  bigUint,
  bind,
  bytes,
  extend,
  i32,
  i64,
  i8,
  literal,
  presentIf,
  recursive,
  struct,
  tagged,
  u32,
  u64,
  u8,
  type Codec,
  type OptionalCodec,
} from '../../index.js'
import type { Dialect } from './dialect.js'
import { bool32, counted, double, float, orNull } from './primitives.js'
import { fString } from './strings.js'
import type { Text, TextArgument, TextHistory } from './values.js'

/** The date style that is followed by a pattern. */
const CUSTOM_STYLE = 5

/** `FText`. */
export function textCodec(dialect: Dialect): Codec<Text> {
  return recursive<Text>((text) => struct({ flags: u32, history: historyCodec(dialect, text) }))
}

function historyCodec(dialect: Dialect, text: Codec<Text>): Codec<TextHistory> {
  const argument = argumentCodec(text, i64, presentIf(dialect.genderValues, u64))
  const options = struct({
    alwaysSign: presentIf(dialect.alwaysSign, bool32),
    useGrouping: bool32,
    roundingMode: i8,
    minIntegralDigits: i32,
    maxIntegralDigits: i32,
    minFractionalDigits: i32,
    maxFractionalDigits: i32,
  })
  const number = { value: argument, options: orNull(options), culture: fString }
  const place = { timeZone: fString, culture: fString }
  const named = (value: Codec<TextArgument>) =>
    struct({ format: text, arguments: counted(struct({ name: fString, value })) })
  // In the order of their codes, which start at −1.
  const cases = {
    None: struct({ text: presentIf(dialect.invariantText, orNull(fString)) }),
    Base: struct({ namespace: fString, key: fString, text: fString }),
    NamedFormat: named(argument),
    OrderedFormat: struct({ format: text, arguments: counted(argument) }),
    ArgumentFormat: named(blueprintArgument(dialect, text)),
    AsNumber: struct(number),
    AsPercent: struct(number),
    AsCurrency: struct({ currency: fString, ...number }),
    AsDate: struct({ ticks: i64, dateStyle: i8, ...place }),
    AsTime: struct({ ticks: i64, timeStyle: i8, ...place }),
    AsDateTime: struct({ ticks: i64, dateStyle: i8, timeStyle: i8 }).pipe(
      bind('pattern', ({ dateStyle }) => presentIf(dateStyle === CUSTOM_STYLE, fString)),
      extend(place),
    ),
    Transform: struct({ source: text, transform: u8 }),
    StringTableEntry: struct({ table: fString, key: fString }),
    TextGenerator: struct({ generator: fString }).pipe(
      bind('data', ({ generator }) => presentIf(generator !== 'None', generatorData)),
    ),
  }
  const codes = Object.fromEntries(Object.keys(cases).map((name, index) => [name, index - 1]))
  return tagged('type', cases, { tag: i8, codes: codes as Record<keyof typeof cases, number> })
}

const generatorData = /* @__PURE__ */ bytes({ length: u32 })

function argumentCodec(
  text: Codec<Text>,
  integer: Codec<bigint>,
  gender: OptionalCodec<bigint>,
): Codec<TextArgument> {
  return tagged(
    'type',
    {
      Int: struct({ value: integer }),
      UInt: struct({ value: u64 }),
      Float: struct({ value: float }),
      Double: struct({ value: double }),
      Text: struct({ value: text }),
      Gender: struct({ value: gender }),
    },
    { tag: u8 },
  )
}

/** An argument of Blueprint's Format Text node, which could only be text at first. */
function blueprintArgument(dialect: Dialect, text: Codec<Text>): Codec<TextArgument> {
  if (!dialect.typedTextArguments)
    return struct({ type: literal('Text'), value: text }) as Codec<TextArgument>
  return argumentCodec(text, dialect.longTextArguments ? i64 : bigInt(32), presentIf(true, bigUint(8)))
}
