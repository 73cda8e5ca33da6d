import { string, struct, u8 } from 'bitloom'
import { gvas } from 'bitloom/formats/gvas'
import { fingerprint } from 'bitloom/replication'
import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { shortened } from '../../src/replication/transport/close-codes.js'
import { issueOf } from '../support/bytes.js'

// What jsdom lacks. The library keeps the platform's encoder once it has one, so the tests that need it come last.
beforeEach(() => {
  for (const name of ['TextEncoder', 'TextDecoder', 'structuredClone']) vi.stubGlobal(name, undefined)
})
afterEach(() => vi.unstubAllGlobals())

test('long text is written and read', () => {
  const text = '\ufeffaé€😀'.repeat(20)
  const rest = string({ length: 'rest' })
  expect(rest.encode(text)).toEqual(new Uint8Array(Buffer.from(text)))
  expect(rest.decodeOrThrow(Buffer.from(text))).toBe(text)
  expect(issueOf(rest.decode(Buffer.from(text).subarray(0, -1))).code).toBe('invalid_text')
})

test('a close reason is cut between characters', () => {
  expect(shortened('aé€😀'.repeat(20))).toBe(`${'aé€😀'.repeat(12)}aé`)
})

test('a save takes hints', () => {
  expect(gvas({ maps: { Doors: { key: 'Guid' } } }).decode(Uint8Array.of())._tag).toBe('Left')
})

test('a fingerprint is the same as with them', () => {
  const codec = struct({ ['größe😀'.repeat(20)]: u8 })
  const without = fingerprint(codec)
  vi.unstubAllGlobals()
  expect(without).toBe(fingerprint(codec))
})
