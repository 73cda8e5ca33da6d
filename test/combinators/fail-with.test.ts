import { array, failWith, imap, u8 } from 'bitloom'
import { expect, test } from 'vitest'
import { fromHex, issueOf } from '../support/bytes.js'

const names = ['axe', 'bow']
const Items = array(
  u8.pipe(
    imap(
      (id) => names[id] ?? failWith('unknown_tag', `no item has the id ${id}`),
      (name) => (names.includes(name) ? names.indexOf(name) : failWith('out_of_range', 'no such item')),
    ),
  ),
)

test("a conversion's own code gets the path and the offset", () => {
  expect(issueOf(Items.decode(fromHex('02 01 07')))).toEqual({
    code: 'unknown_tag',
    path: [1],
    bitOffset: 16,
    message: '[1]: no item has the id 7',
  })
  expect(issueOf(Items.tryEncode(['pike']))).toMatchObject({ code: 'out_of_range', path: [0] })
})
