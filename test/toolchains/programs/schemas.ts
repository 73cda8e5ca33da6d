// Real zod and valibot schemas in codecs, and a codec as the standard's own type. It is type-checked, then run.
import assert from 'node:assert/strict'
import type { StandardSchemaV1 } from '@standard-schema/spec'
import { array, optional, string, struct, u8, type Codec } from 'bitloom'
import { refineWith, toStandardSchema } from 'bitloom/standard-schema'
import * as v from 'valibot'
import { z } from 'zod'

const Team = struct({ name: string(), players: array(struct({ level: u8 })) })
const team = { name: 'red', players: [{ level: 1 }, { level: 61 }] }

function issueOf<T>(codec: Codec<T>, value: T) {
  const result = codec.tryEncode(value)
  return result._tag === 'Left' ? result.left : assert.fail('expected a Left')
}

// Neither schema names every field, and both would strip the others.
const byZod = z.object({ players: z.array(z.object({ level: z.number().max(60, 'too high') })) })
const byValibot = v.object({
  players: v.array(v.object({ level: v.pipe(v.number(), v.maxValue(60, 'too high')) })),
})
for (const refined of [Team.pipe(refineWith(byZod)), Team.pipe(refineWith(byValibot))]) {
  const Match = struct({ round: u8, team: refined })
  const path = ['team', 'players', 1, 'level']
  const issue = { code: 'invalid_value', path, bitOffset: 8, message: 'team.players[1].level: too high' }
  assert.deepEqual(issueOf(Match, { round: 1, team }), issue)
  assert.deepEqual(Match.decode(Uint8Array.of(1, ...Team.encode(team))), { _tag: 'Left', left: issue })
  const valid = { ...team, players: [{ level: 60 }] }
  assert.deepEqual(refined.decodeOrThrow(refined.encode(valid)), valid)
}

const trimmed = string().pipe(refineWith(z.string().trim().min(1)))
assert.equal(trimmed.decodeOrThrow(trimmed.encode(' a ')), ' a ')
assert.equal(issueOf(trimmed, '  ').code, 'invalid_value')

const Contact = struct({ email: optional(string()).pipe(refineWith(z.email().optional())) })
assert.deepEqual(Contact.decodeOrThrow(Contact.encode({})), {})

const rejecting = async () => Promise.reject(new Error('offline'))
for (const codec of [
  u8.pipe(refineWith(z.number().refine(async () => true))),
  u8.pipe(refineWith(v.pipeAsync(v.number(), v.checkAsync(rejecting)))),
])
  assert.match(issueOf(codec, 1).message, /cannot wait for a promise/)

// @ts-expect-error A transform to another type is work for `imap`.
refineWith(z.string().transform(Number))
// @ts-expect-error No number is a string.
u8.pipe(refineWith(v.string()))

const schema: StandardSchemaV1<typeof team> = toStandardSchema(Team)
export const inferred = toStandardSchema(u8)
// @ts-expect-error The output is a number.
'7' satisfies StandardSchemaV1.InferOutput<typeof inferred>
assert.deepEqual(schema['~standard'].validate({ name: 'red', players: [{ level: -1 }] }), {
  issues: [{ path: ['players', 0, 'level'], message: '-1 does not fit in 8 bits (0 to 255)' }],
})
