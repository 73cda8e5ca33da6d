import { FLOAT32_OPTIONS, Packr } from 'msgpackr'
import { warmOtherSchemas } from '../../../harness/other-schemas.js'
import { asBufferOnNode, type SetUp } from '../contender.js'

// Shared structures keep the keys off the wire and let msgpackr generate a reader for each shape.
const createPackr = (): Packr => new Packr({ structures: [], useFloat32: FLOAT32_OPTIONS.ALWAYS })

export const setUp: SetUp = () => {
  warmOtherSchemas(() => {
    const other = createPackr()
    return (value) => other.unpack(other.pack(value))
  })
  const packr = createPackr()
  return {
    encode: (value) => packr.pack(value),
    encoderInto(target) {
      const buffer = asBufferOnNode(target)
      return (value) => {
        packr.useBuffer(buffer)
        return packr.pack(value).length
      }
    },
    decode: (bytes) => packr.unpack(bytes),
  }
}
