import * as b from 'bitloom'
import { exact, type Definitions } from '../definition.js'

const Token = b.firstOf('type', {
  wide: b.struct({ mark: b.magic([0xff]), code: b.u16 }),
  byte: b.struct({ code: b.u8 }),
})

export const fileStructures: Definitions = {
  arrayWhile: exact(b.tuple([b.arrayWhile(b.bits(3)), b.arrayWhile(b.u16, { flag: b.u8 })]), [
    [[], []],
    [
      [7, 0],
      [0, 258],
    ],
  ]),
  firstOf: exact(b.array(Token), [
    [
      { type: 'wide', code: 258 },
      { type: 'byte', code: 7 },
    ],
  ]),
  inKeyOrder: exact(b.inKeyOrder(b.recordOf(b.u8)), [{ 9: 1, 10: 2, a: 3 }]),
  onDemand: exact(b.array(b.onDemand(b.string(), { length: b.u16 })), [[{ value: 'cave' }]]),
  withRest: exact(b.lengthPrefixed(b.withRest(b.bits(3))), [
    { value: 5 },
    { value: 5, rest: Uint8Array.of(0x1f, 0x10) },
  ]),
}
