// What a careful programmer would write for one fixed layout. It trusts its values and its bytes, so it
// does less than bitloom: no range checks, no UTF-8 validation, no error paths.
import type { Contender, SetUp } from '../contender.js'
import * as float32Entities from './entities-float32.js'
import * as packedEntities from './entities-packed.js'
import * as float32Events from './events-float32.js'
import * as packedEvents from './events-packed.js'
import * as nameTagCode from './name-tag.js'
import * as float32Snapshot from './snapshot-float32.js'
import * as packedSnapshot from './snapshot-packed.js'

interface Code extends Pick<Contender, 'encode' | 'decode'> {
  encodeInto(value: unknown, target: Uint8Array): number
}

const code = {
  float32: { snapshot: float32Snapshot, entities: float32Entities, events: float32Events },
  packed: { snapshot: packedSnapshot, entities: packedEntities, events: packedEvents },
}

function contenderOf({ encode, encodeInto, decode }: Code): Contender {
  return { encode, encoderInto: (target) => (value) => encodeInto(value, target), decode }
}

export const setUp: SetUp = (workload, layout) => contenderOf(code[layout][workload])
export const nameTag: Contender = contenderOf(nameTagCode)
