// Checked, never run: combinators take a choice of codecs, or a codec of an unknown type.
import * as b from 'bitloom'
import * as fp from 'bitloom/fp-ts'
import { versioned } from 'bitloom/replication'
import type { Either } from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import type { Option } from 'fp-ts/lib/Option.js'
import { expectTypeOf } from 'vitest'

declare function valueOf<C extends b.AnyCodec>(codec: C): b.Infer<C>
declare const flag: boolean
declare const unknown: b.AnyCodec
const choice = flag ? b.u8 : b.string()
type Choice = number | string

expectTypeOf(valueOf(b.array(choice))).toEqualTypeOf<Choice[]>()
expectTypeOf(valueOf(b.array(unknown))).toEqualTypeOf<unknown[]>()
expectTypeOf(valueOf(b.arrayUntil(choice, 0))).toEqualTypeOf<Choice[]>()
expectTypeOf(valueOf(b.arrayThrough(choice, (item) => item === ''))).toEqualTypeOf<Choice[]>()
expectTypeOf(valueOf(b.arrayWhile(choice))).toEqualTypeOf<Choice[]>()
expectTypeOf(valueOf(b.presentIf(flag, choice))).toEqualTypeOf<Choice | undefined>()
expectTypeOf(valueOf(b.presentIf(flag, unknown))).toEqualTypeOf<unknown>()
expectTypeOf(valueOf(b.optional(choice))).toEqualTypeOf<Choice | undefined>()
expectTypeOf(valueOf(b.nullable(choice))).toEqualTypeOf<Choice | null>()
expectTypeOf(valueOf(b.mapOf(choice, unknown))).toEqualTypeOf<Map<Choice, unknown>>()
expectTypeOf(valueOf(b.setOf(choice))).toEqualTypeOf<Set<Choice>>()
expectTypeOf(valueOf(b.recordOf(choice))).toEqualTypeOf<Record<string, Choice>>()
expectTypeOf(valueOf(b.vec2(choice))).toEqualTypeOf<{ x: Choice; y: Choice }>()
expectTypeOf(valueOf(versioned(1, choice))).toEqualTypeOf<Choice>()
expectTypeOf(valueOf(fp.option(choice))).toEqualTypeOf<Option<Choice>>()
expectTypeOf(valueOf(fp.either(choice, b.bool))).toEqualTypeOf<Either<Choice, boolean>>()

// They can still be piped, be given a type, and serve generic code.
expectTypeOf(valueOf(b.u8.pipe(b.array, b.optional))).toEqualTypeOf<number[] | undefined>()
expectTypeOf(valueOf(pipe(b.half, b.vec2, b.nullable))).toEqualTypeOf<{ x: number; y: number } | null>()
expectTypeOf(b.array<number>(b.u8)).toEqualTypeOf<b.Codec<number[]>>()
export const listOf = <T>(item: b.Codec<T>): b.Codec<T[]> => b.array(item)
export const listOfAny = <C extends b.AnyCodec>(item: C): b.Codec<b.Infer<C>[]> => b.array(item)
// @ts-expect-error -- The codec is not of the stated type.
b.array<string>(b.u8)
