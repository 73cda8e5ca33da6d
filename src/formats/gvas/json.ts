import {
  bind,
  bool,
  bytes,
  extend,
  optional,
  presentIf,
  recordOf,
  string,
  struct,
  u32,
  u8,
  type AnyCodec,
  type Codec,
  type Infer,
  type OptionalCodec,
} from '../../index.js'
import type { Catalog, Parts } from './catalog.js'
import type { Quirks } from './quirks.js'
import type { Properties } from './values.js'

// Codecs that are never used for their bits. They tell `bitloom/json` which keys a value has, and of what types.

export function quirksJson(): OptionalCodec<Quirks> {
  return optional(recordOf(string()))
}

export function propertiesJson(typeInfo: Catalog['typeInfo']): Codec<Properties> {
  const [text, flag] = [optional(string()), optional(bool)]
  const details = {
    name: text,
    index: optional(u32),
    guid: text,
    overridable: optional(struct({ operation: u8, experimental: bool })),
  }
  const head = struct({ type: string(), of: text, native: flag, opaque: optional(bytes()) })
  const nothing = presentIf(false, u8)
  const partsOf = ({ type: name, of, native, opaque }: Infer<typeof head>): Parts | undefined => {
    const type = typeInfo(name, of)
    return opaque || type.opaqueBecause ? undefined : type.layout(native ?? type.hasNativeStruct).parts
  }
  const property = head.pipe(
    bind('value', (property) => partsOf(property)?.value ?? nothing),
    bind('removed', (property) => partsOf(property)?.removed ?? nothing),
    extend({
      count: optional(u32),
      ...details,
      skipped: flag,
      itemTag: optional(struct(details)),
      quirks: quirksJson(),
    }),
  )
  return recordOf(property) as AnyCodec as Codec<Properties>
}
