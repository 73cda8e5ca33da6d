import { describe, expect, test } from 'vitest'
import { definitions } from './definitions/index.js'
import { digestOf, entries } from './entries.js'
import { frozen } from './frozen.js'
import { bytesOf, payloadsOf } from './payloads.js'

/**
 * How many entries each release had, and their SHA-256. Add a line for a release, and never change one:
 * it is what notices an entry that was edited, or removed and recorded again.
 */
const releases = [
  {
    release: '0.1.0',
    count: 210,
    digest: '70eed59a1451bb7c7f2ba5e8045ac2d2e7af456a178ec119b6809ae42925f4fc',
  },
  {
    release: '0.1.0, with the deltas and layouts that it wrote later',
    count: 424,
    digest: 'ffe14fe34730db56faa8325624bfe52ca22f1cdf45f37eca042d6b03286d625f',
  },
  {
    release: '0.2.0',
    count: 494,
    digest: 'c5d155e848042029ec1beedb36b07ff7aa88eec76d1fe1dd76395e1c336900f2',
  },
]

test.each(releases)('the entries of $release are as they were released', ({ count, digest }) => {
  expect(digestOf(entries.slice(0, count))).toBe(digest)
})

test('each entry has a definition, and each definition one entry', () => {
  expect(entries.map(({ name }) => name).sort()).toEqual(Object.keys(definitions).sort())
})

describe.for(entries)('$name', ({ name, payloads, value }) => {
  const definition = definitions[name]

  test('reads as it did', () => {
    expect(frozen(definition!.read(bytesOf(payloads)))).toStrictEqual(value)
    if (definition!.sent !== undefined) expect(value).toStrictEqual(frozen(definition!.sent))
  })

  if (payloads.length > 0 && !definition?.writerMayImprove)
    test('is written as it was', () => expect(payloadsOf(definition!)).toEqual(payloads))
})
