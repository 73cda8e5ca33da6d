import * as b from 'bitloom'
import * as gridmate from 'bitloom/formats/gridmate'
import * as unreal from 'bitloom/formats/unreal'
import { exact, lossy, type Definitions } from '../definition.js'

class Tool {
  wear = 3
}
class Axe extends Tool {}
class Hatchet extends Axe {}

const Tools = b.interfaceUnion(
  b.struct({ wear: b.u8 }),
  { tool: Tool, axe: Axe },
  { codes: { tool: 4, axe: 9 }, subclasses: true },
)

const zero = { x: 0, y: 0, z: 0 }
const still = { ...zero, w: 1 }
const turn = { x: 0.1, y: -0.3, z: 0.3, w: 0.9 }

function lumberyardFormats(endian: b.Endian): Definitions {
  const m = gridmate.marshalers({ endian, engine: 'lumberyard' })
  return {
    [`lumberyard transforms, ${endian}-endian`]: lossy(m.transformCompressor, [
      { rotation: still, scale: { x: 1, y: 1.005, z: 1 }, position: zero },
      { rotation: turn, scale: { x: 1, y: 2.5, z: 0.3 }, position: { x: 12.34, y: -250.5, z: 3 } },
    ]),
    [`lumberyard quantizers, ${endian}-endian`]: lossy(
      b.tuple([m.integerQuantization(0, 10_000, 2), m.integerQuantization(0, 2, 4), m.quatCompNormQuantized]),
      [[2757, 1, turn]],
    ),
  }
}

const m = gridmate.marshalers({ endian: 'big' })

export const referenceGaps: Definitions = {
  'a class union with subclasses': lossy(Tools, [new Tool(), new Axe(), new Hatchet()]),
  'sparse, not strict': exact(
    b.sparse({ x: b.u8, y: b.u8 }, { defaults: { x: 0, y: 0 }, maskBits: 8, strict: false }),
    [
      { x: 0, y: 0 },
      { x: 0, y: 7 },
    ],
  ),
  'unreal exactFString': exact(unreal.exactFString, [
    { text: '' },
    { text: '', width: 8 },
    { text: '', width: 16 },
    { text: 'Tür', width: 8 },
    { text: 'Keep', width: 16 },
  ]),
  'gridmate Euler angles': lossy(m.quatCompNormQuantized, [still, turn]),
  'gridmate packedSize': exact(m.packedSize, [5, 20_003]),
  ...lumberyardFormats('big'),
  ...lumberyardFormats('little'),
}
