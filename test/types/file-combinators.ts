// Checked, never run. Each directive is itself an error if the line below it passes.
import { gunzipSync, gzipSync } from 'node:zlib'
import * as b from 'bitloom'
import { expectTypeOf } from 'vitest'

declare function valueOf<C extends b.AnyCodec>(codec: C): b.Infer<C>
const { struct, switchOn, u8, when } = b

const Head = struct({ kind: u8 })
const Packet = Head.pipe(switchOn('body', 'kind', { 1: struct({ x: u8 }), 2: b.string() }))
expectTypeOf(valueOf(Packet)).toEqualTypeOf<{ kind: 1; body: { x: number } } | { kind: 2; body: string }>()
// @ts-expect-error the payload belongs to the other tag
Packet.encode({ kind: 1, body: 'hi' })
// @ts-expect-error the tag has no case
Packet.encode({ kind: 3, body: 'hi' })
// @ts-expect-error there is no such field
Head.pipe(switchOn('body', 'kin', { 1: u8 }))
// @ts-expect-error the name is taken
Head.pipe(switchOn('kind', 'kind', { 1: u8 }))

const later = valueOf(
  Packet.pipe(
    when('tint', ({ kind }) => kind === 1, u8),
    b.extend({ end: b.bool }),
  ),
)
if (later.kind === 2)
  expectTypeOf(later).toEqualTypeOf<{ kind: 2; body: string; tint?: number; end: boolean }>()

const Pet = struct({ kind: b.enumeration(['dog', 'cat', 'eel']) })
expectTypeOf(
  valueOf(Pet.pipe(switchOn('body', 'kind', { dog: u8 }, { otherwise: b.string() }))),
).toEqualTypeOf<{ kind: 'dog'; body: number } | { kind: 'cat' | 'eel'; body: string }>()
expectTypeOf(
  valueOf(struct({ on: b.bool }).pipe(switchOn('body', 'on', { true: u8, false: b.padding(8) }))),
).toEqualTypeOf<{ on: true; body: number } | { on: false }>()
expectTypeOf(
  valueOf(Head.pipe(switchOn('body', ({ kind }) => kind > 4, { true: b.u64, false: u8 }))),
).toEqualTypeOf<{
  kind: number
  body: bigint | number
}>()
expectTypeOf(valueOf(Head.pipe(when('tint', 'kind', u8)))).toEqualTypeOf<{ kind: number; tint?: number }>()

const wide = b.context<boolean>('wide')
const size = b.withContext(wide, (isWide) => (isWide ? b.u64 : u8))
expectTypeOf(valueOf(b.provide(size, wide, true))).toEqualTypeOf<bigint | number>()
// @ts-expect-error the context holds a boolean
b.provide(size, wide, 1)
const Names = b.arrayWithState((longest: number) => b.string({ maxLength: longest + 1 }), {
  initial: () => 0,
  next: (longest, name) => Math.max(longest, name.length),
})
expectTypeOf(valueOf(Names)).toEqualTypeOf<string[]>()

const Entry = struct({
  name: b.pointer(b.string(), { offset: u8 }),
  next: b.pointer(u8, { offset: u8, absent: 0 }),
  end: b.placedAt(b.bool, -1),
})
type Entry = { name: string; next?: number; end: boolean }
expectTypeOf(valueOf(b.addressSpace(Entry))).toEqualTypeOf<Entry>()
expectTypeOf(valueOf(b.addressSpace(Entry, { keep: true }))).toEqualTypeOf<b.WithLayout<Entry>>()
// @ts-expect-error an offset is a number
b.pointer(u8, { offset: b.string() })

const Save = b.transformed(u8, {
  name: 'gzip',
  decode: (bytes, { maxBytes }) => gunzipSync(bytes, { maxOutputLength: maxBytes }),
  encode: gzipSync,
})
expectTypeOf(valueOf(Save)).toEqualTypeOf<number>()
const same: b.ByteTransform = { name: 'same', decode: (bytes) => bytes, encode: (bytes) => bytes }
expectTypeOf(valueOf(b.transformed(u8, { ...same, keep: true }))).toEqualTypeOf<b.WithStored<number>>()
// @ts-expect-error the functions are synchronous
b.transformed(u8, { ...same, decode: async (bytes: Uint8Array) => bytes })
