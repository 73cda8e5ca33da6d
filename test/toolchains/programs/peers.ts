// A package may have one set of types for `import` and another for `require`. bitloom must get the one that a user gets.
import { struct, u8, type CodecIssue } from 'bitloom'
import { toType } from 'bitloom/io-ts'
import { arbitrary, checkLaws, override } from 'bitloom/testing'
import * as fc from 'fast-check'
import { map, type Either } from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'

const players = arbitrary(struct({ level: u8 }), { overrides: [override(u8, fc.constant(1))] })
fc.assert(fc.property(players, ({ level }) => level === 1))
checkLaws(u8, { values: fc.nat(255) })

export const levels = t.array(toType(u8))
export const next: Either<CodecIssue, number> = map((level: number) => level + 1)(u8.decode(Uint8Array.of(1)))
