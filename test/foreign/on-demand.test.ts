import * as b from 'bitloom'
import { trace } from 'bitloom/inspect'
import { byVersion, fingerprint } from 'bitloom/replication'
import { checkLaws } from 'bitloom/testing'
import { expect, test, vi } from 'vitest'
import { expectBytes, fromHex, issueOf, toHex } from '../support/bytes.js'

const { array, onDemand, struct, u8, u16 } = b

const Region = struct({ id: u16, mark: b.magic('R') })
const World = struct({ regions: array(onDemand(Region, { length: u8 })) })
const damaged = fromHex('02 03 01 00 52 03 02 00 00')

test('it has the bytes of a block', () => {
  expectBytes(World, { regions: [{ value: { id: 1 } }] }, '01 03 01 00 52')
  expectBytes(onDemand(u16, { length: 'rest' }), { value: 1 }, '01 00')
  checkLaws(World)
})

test('the content is decoded once, when it is asked for', () => {
  const decode = vi.fn((id: number) => ({ id }))
  const block = onDemand(u8.pipe(b.imap(decode, ({ id }) => id))).decodeOrThrow(fromHex('01 07'))
  expect(decode).not.toHaveBeenCalled()
  expect(block.value).toBe(block.value)
  expect(decode).toHaveBeenCalledOnce()
  expect(structuredClone(block)).toEqual({ value: { id: 7 } })
})

test('damage shows on opening, with its place in the file, and an unopened block is written back', () => {
  const world = World.decodeOrThrow(damaged)
  expect(() => world.regions[1]!.value).toThrow(
    expect.objectContaining({ name: 'CodecError', path: ['value', 'mark'], bitOffset: 64 }),
  )
  world.regions[0]!.value.id = 9
  expect(toHex(World.encode(world))).toBe('02 03 09 00 52 03 02 00 00')
  world.regions[1]!.value = { id: 4 }
  expect(toHex(World.encode(world))).toBe('02 03 09 00 52 03 04 00 52')
})

test('unread bytes are damage', () => {
  expect(() => onDemand(u8).decodeOrThrow(fromHex('02 01 01')).value).toThrow('1 byte left over')
})

test('a block keeps its own copy of the input', () => {
  const input = fromHex('01 07')
  const block = onDemand(u8).decodeOrThrow(input)
  input.fill(0)
  expect(block.value).toBe(7)
})

test('an unopened block is converted where its bytes would mean something else', () => {
  const Block = onDemand(u16)
  const read = () => Block.decodeOrThrow(fromHex('02 01 00'))
  expect(toHex(b.bigEndian(Block).encode(read()))).toBe('02 00 01')
  expect(toHex(onDemand(u8).encode(read()))).toBe('01 01')

  const Versioned = onDemand(byVersion(u8, { 2: u16 }))
  expect(toHex(Versioned.encode(Versioned.decodeOrThrow(fromHex('01 05'), { version: 1 })))).toBe('02 05 00')

  const wide = b.context<boolean>('wide')
  const Either = onDemand(b.withContext(wide, (isWide) => (isWide ? u16 : u8)))
  const narrow = b.provide(Either, wide, false).decodeOrThrow(fromHex('01 05'))
  expect(toHex(b.provide(Either, wide, true).encode(narrow))).toBe('02 05 00')
})

test('under a context that may change, it is decoded at once', () => {
  const settings = b.context<{ wide: boolean }>('settings')
  const given = { wide: false }
  const Block = onDemand(b.withContext(settings, ({ wide }) => (wide ? u16 : u8)))
  const block = b.provide(Block, settings, given).decodeOrThrow(fromHex('01 05'))
  given.wide = true
  expect(block.value).toBe(5)
})

test("the call's limits hold on opening", () => {
  const block = onDemand(array(u8)).decodeOrThrow(fromHex('03 02 01 01'), { maxItems: 1 })
  expect(() => block.value).toThrow('maxItems')
})

test('a value that does not fit is named by its path', () => {
  expect(issueOf(World.tryEncode({ regions: [{ value: { id: -1 } }] })).path).toEqual([
    'regions',
    0,
    'value',
    'id',
  ])
})

test('it can be the target of a pointer, and a case of tagged', () => {
  const Archive = b.addressSpace(b.pointer(onDemand(u16, { length: 'rest' }), { offset: u8, size: u8 }))
  expectBytes(Archive, { value: 1 }, '02 02 01 00')
  expectBytes(b.tagged('type', { a: onDemand(u8) }, { tag: u8 }), { type: 'a', value: 1 }, '00 01 01')
  expect(() => onDemand(b.pointer(u8, { offset: u8 }))).toThrow('addressSpace')
})

test('a trace opens it', () => {
  const { root, issue } = trace(onDemand(Region), fromHex('03 01 00 00'))
  expect(root.children.map(({ label, bitOffset }) => [label, bitOffset])).toEqual([
    ['(length)', 0],
    ['value', 8],
  ])
  expect(issue).toMatchObject({ path: ['value', 'mark'], bitOffset: 24 })
})

test('its length and its content are part of the fingerprint', () => {
  const all = [onDemand(u8), onDemand(u16), onDemand(u8, { length: u16 })]
  expect(new Set(all.map((each) => fingerprint(each))).size).toBe(3)
})
