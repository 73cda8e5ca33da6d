// Checked, never run: test/package/types.test.ts hands this folder to the type checker.
import * as b from 'bitloom'
import type { Either } from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import { expectTypeOf } from 'vitest'

declare function valueOf<C extends b.AnyCodec>(codec: C): b.Infer<C>
const { struct, u8 } = b

expectTypeOf(valueOf(b.bits(3))).toEqualTypeOf<number>()
expectTypeOf(valueOf(b.u64)).toEqualTypeOf<bigint>()
expectTypeOf(valueOf(b.bool)).toEqualTypeOf<boolean>()
expectTypeOf(valueOf(b.string())).toEqualTypeOf<string>()
expectTypeOf(valueOf(b.bytes())).toEqualTypeOf<Uint8Array>()
expectTypeOf(valueOf(b.literal('ping'))).toEqualTypeOf<'ping'>()
expectTypeOf(valueOf(b.enumeration(['a', 2]))).toEqualTypeOf<'a' | 2>()
expectTypeOf(valueOf(b.flags(['a', 'b']))).toEqualTypeOf<{ a: boolean; b: boolean }>()
expectTypeOf(valueOf(b.bitSet(9))).toEqualTypeOf<boolean[]>()
expectTypeOf(valueOf(b.vec2(b.u64))).toEqualTypeOf<{ x: bigint; y: bigint }>()
expectTypeOf(valueOf(b.vec3(b.half))).toEqualTypeOf(valueOf(b.unitVec3()))
expectTypeOf(valueOf(b.vec4(b.half))).toEqualTypeOf(valueOf(b.quatSmallest3()))
expectTypeOf(valueOf(b.quat(b.f32))).toEqualTypeOf<{ x: number; y: number; z: number; w: number }>()
expectTypeOf(b.angle({ bits: 8 }).maxError).toEqualTypeOf<number>()

expectTypeOf(valueOf(b.array(b.bool))).toEqualTypeOf<boolean[]>()
expectTypeOf(valueOf(b.tuple([u8, b.string()]))).toEqualTypeOf<[number, string]>()
expectTypeOf(valueOf(b.mapOf(u8, b.bool))).toEqualTypeOf<Map<number, boolean>>()
expectTypeOf(valueOf(b.setOf(u8))).toEqualTypeOf<Set<number>>()
expectTypeOf(valueOf(b.recordOf(u8))).toEqualTypeOf<Record<string, number>>()
expectTypeOf(valueOf(b.optional(u8))).toEqualTypeOf<number | undefined>()
expectTypeOf(valueOf(b.nullable(u8))).toEqualTypeOf<number | null>()
expectTypeOf(valueOf(b.custom({ read: (reader) => reader.readBool(), write() {} }))).toEqualTypeOf<boolean>()

const Unit = struct({ magic: b.magic('U'), hp: u8, target: b.optional(u8), gap: b.align() })
type Unit = { hp: number; target?: number }
expectTypeOf(valueOf(Unit)).toEqualTypeOf<Unit>()
expectTypeOf(valueOf(Unit.pipe(b.extend({ boss: b.bool })))).toEqualTypeOf<{
  hp: number
  target?: number
  boss: boolean
}>()
expectTypeOf(
  valueOf(b.sparse({ hp: u8, target: b.optional(u8) }, { defaults: { hp: 0 } })),
).toEqualTypeOf<Unit>()
expectTypeOf(
  valueOf(b.lengthPrefixed(b.fixedSize(b.bigEndian(b.littleEndian(Unit)), 9))),
).toEqualTypeOf<Unit>()
expectTypeOf(valueOf(struct({ port: b.bigEndian(b.optional(b.u16)) }))).toEqualTypeOf<{ port?: number }>()

expectTypeOf(Unit.encode).returns.toEqualTypeOf<Uint8Array<ArrayBuffer>>()
expectTypeOf(Unit.decode).returns.toEqualTypeOf<Either<b.CodecIssue, Unit>>()
expectTypeOf(Unit.decodePrefix).returns.toEqualTypeOf<Either<b.CodecIssue, b.Prefix<Unit>>>()
expectTypeOf(b.asReceived(Unit)).toEqualTypeOf<(value: Unit) => Unit>()
expectTypeOf(b.equals(Unit)).toEqualTypeOf<(a: Unit, b: Unit) => boolean>()
expectTypeOf(new b.BitReader(new Uint8Array()).read(Unit)).toEqualTypeOf<Unit>()
expectTypeOf(new b.BitWriter().reserve(b.u64)).toEqualTypeOf<b.Marker<bigint>>()

const cases = { spawn: Unit, quit: struct({}) }
type Spawn = { type: 'spawn'; hp: number; target?: number }
expectTypeOf(valueOf(b.tagged('type', cases))).toEqualTypeOf<Spawn | { type: 'quit' }>()
expectTypeOf(valueOf(b.tagged('type', cases, { tag: b.string(), fallback: 'quit' }))).toEqualTypeOf<
  Spawn | { type: 'quit'; code: string }
>()

type Tree = { children: Tree[] }
expectTypeOf(valueOf(b.recursive<Tree>((self) => struct({ children: b.array(self) })))).toEqualTypeOf<Tree>()

// Operators take their input type from the codec, with either pipe.
expectTypeOf(
  valueOf(
    u8.pipe(
      b.imap(
        (n) => n.toFixed(),
        (text) => text.length,
      ),
    ),
  ),
).toEqualTypeOf<string>()
expectTypeOf(
  valueOf(
    pipe(
      u8,
      b.imap((n) => n > 0, Number),
    ),
  ),
).toEqualTypeOf<boolean>()
expectTypeOf(valueOf(u8.pipe(b.refine((n) => n > 0, 'is zero')))).toEqualTypeOf<number>()
expectTypeOf(valueOf(u8.pipe(b.refine((n): n is 1 | 2 => n === 1 || n === 2, 'is no team')))).toEqualTypeOf<
  1 | 2
>()

class Orc {
  hp = 1
  rage = 0
}
class Elf {
  hp = 1
  song = ''
}
const orc = b.instance(Orc, struct({ rage: u8 }))
const elf = b.instance(Elf, struct({ song: b.string() }))
const codes = { orc: 1, elf: 2 }
expectTypeOf(valueOf(orc)).toEqualTypeOf<Orc>()
expectTypeOf(valueOf(b.classUnion({ orc, elf }, { codes }))).toEqualTypeOf<Orc | Elf>()
expectTypeOf(valueOf(b.interfaceUnion(struct({ hp: u8 }), { orc: Orc, elf: Elf }, { codes }))).toEqualTypeOf<
  Orc | Elf
>()

// A user's own generic combinator, and a codec checked against a type that already exists.
const timed = <T>(codec: b.Codec<T>) => struct({ tick: b.u32, value: codec })
expectTypeOf(valueOf(timed(b.bool))).toEqualTypeOf<{ tick: number; value: boolean }>()
interface Existing {
  hp: number
  target?: number
}
expectTypeOf(Unit).toExtend<b.Codec<Existing>>()

// An operator's functions may take more than the codec gives, and a field around it must not narrow it.
const Checked = struct({
  speed: b.f64.pipe(b.refine(Number.isFinite, 'is not finite')),
  alive: u8.pipe(b.imap(Boolean, Number)),
  count: u8.pipe(
    b.refine(
      (n) => n > 0,
      (n) => `${n.toFixed()} is too few`,
    ),
  ),
  team: u8.pipe(b.refine((n): n is 1 | 2 => n === 1 || n === 2, 'is no team')),
  slot: b.optional(u8).pipe(b.refine((n) => n !== 13, 'is unlucky')),
})
expectTypeOf(valueOf(Checked)).toEqualTypeOf<{
  speed: number
  alive: boolean
  count: number
  team: 1 | 2
  slot?: number
}>()
expectTypeOf(valueOf(pipe(b.f64, b.refine(Number.isFinite, 'is not finite')))).toEqualTypeOf<number>()

// Operators that are defined apart from a codec.
const even = b.refine((n: number) => n % 2 === 0, 'is odd')
const isTeam = (n: number): n is 1 | 2 => n === 1 || n === 2
const team = b.refine(isTeam, 'is no team')
const asDate = b.imap(
  (ms: number) => new Date(ms),
  (date) => date.getTime(),
)
expectTypeOf(valueOf(u8.pipe(even, asDate))).toEqualTypeOf<Date>()
expectTypeOf(valueOf(team(u8))).toEqualTypeOf<1 | 2>()
expectTypeOf(valueOf(u8.pipe(b.refine(isTeam, 'is no team')))).toEqualTypeOf<1 | 2>()
const nonEmpty = <T>(codec: b.Codec<T[]>): b.Codec<T[]> =>
  codec.pipe(b.refine((list) => list.length > 0, 'is empty'))
expectTypeOf(valueOf(nonEmpty(b.array(u8)))).toEqualTypeOf<number[]>()
