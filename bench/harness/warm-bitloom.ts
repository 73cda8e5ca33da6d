import {
  activeBackend,
  array,
  bool,
  f32,
  setBackend,
  string,
  struct,
  u16,
  u32,
  u8,
  type Codec,
} from 'bitloom'
import { fieldsAs, warmOtherSchemas, type FieldKind } from './other-schemas.js'

export type Backend = 'compiler' | 'interpreter'

/** Chooses the back end and runs other schemas through it. Call it first in every case that times bitloom. */
export function warmBitloom(backend: Backend = 'compiler'): void {
  setBackend(backend)
  const codecs = { u8, u16, u32, f32, bool, text: string(), list: array(u8) }
  const target = new Uint8Array(256)
  warmOtherSchemas((fields) => {
    const codec = struct(fieldsAs(fields, codecs as unknown as Record<FieldKind, Codec<unknown>>))
    return (value) => [codec.encodeInto(value, target), codec.decode(codec.encode(value))]
  })
  if (activeBackend() !== backend) throw new Error(`Asked for the ${backend}, got the ${activeBackend()}`)
}
