import { fail } from '../../bits/fault.js'
import type { Backend } from '../../runtime/backend.js'
import { checkInt, gridCode, gridValue } from '../../schema/codes.js'
import type { GridNode, IntNode, PackedNode, VarintNode } from '../../schema/node.js'
import { packValue, unpackValue } from '../../schema/packing.js'
import { MIN_DIFFERENCE_BITS, readDifference, unitOf, writeDifference } from './difference.js'
import type { DeltaSteps } from './walk.js'

export function intSteps(node: IntNode | VarintNode, backend: Backend): DeltaSteps {
  const unit = unitOf(node.kind === 'varint' ? 'varint' : node.bits)
  const writeWhole = backend.writerOf(node)
  const readWhole = backend.readerOf(node)
  return {
    write(writer, baseline, target) {
      const difference = checkInt(node, target) - checkInt(node, baseline)
      if (difference === 0) return false
      if (!writeDifference(writer, difference, unit)) writeWhole(writer, target)
      return true
    },
    read(reader, baseline) {
      const difference = readDifference(reader, unit)
      if (difference === undefined) return readWhole(reader)
      return checkInt(node, checkInt(node, baseline) + difference)
    },
  }
}

export function gridSteps(node: GridNode): DeltaSteps {
  const { bits } = node
  const unit = unitOf(bits)
  const spare = 32 - bits
  const wraps = node.outside === 'wrap'
  return {
    write(writer, baseline, target) {
      const code = gridCode(node, target)
      const distance = code - gridCode(node, baseline)
      // An angle takes the short way round.
      const difference = wraps ? (distance << spare) >> spare : distance
      if (difference === 0) return false
      if (!writeDifference(writer, difference, unit)) writer.put(code, bits)
      return true
    },
    read(reader, baseline) {
      const difference = readDifference(reader, unit)
      if (difference === undefined) return gridValue(node, reader.take(bits))
      const code = gridCode(node, baseline) + difference
      return gridValue(node, wraps ? (code << spare) >>> spare : checkCode(code, bits))
    },
  }
}

export function packedSteps(node: PackedNode): DeltaSteps {
  const { widths } = node
  const before = new Int32Array(widths.length)
  const after = new Int32Array(widths.length)
  const again = new Int32Array(widths.length)
  const units = widths.map(unitOf)
  const isBefore = (codes: Int32Array): boolean => {
    for (let lane = 0; lane < codes.length; lane++) if (codes[lane] !== before[lane]) return false
    return true
  }
  return {
    write(writer, baseline, target) {
      packValue(node, baseline, before)
      packValue(node, target, after)
      if (isBefore(after)) return false
      // The reader packs the decoded baseline, and a difference is of use only if that gives the same lanes.
      packValue(node, unpackValue(node, before), again)
      const isStable = isBefore(again)
      for (let lane = 0; lane < widths.length; lane++) {
        const bits = widths[lane]!
        const difference = isStable ? (after[lane]! >>> 0) - (before[lane]! >>> 0) : NaN
        if (bits < MIN_DIFFERENCE_BITS || !writeDifference(writer, difference, units[lane]!))
          writer.put(after[lane]!, bits)
      }
      return true
    },
    read(reader, baseline) {
      packValue(node, baseline, before)
      for (let lane = 0; lane < widths.length; lane++) {
        const bits = widths[lane]!
        const difference = bits < MIN_DIFFERENCE_BITS ? undefined : readDifference(reader, units[lane]!)
        after[lane] =
          difference === undefined ? reader.take(bits) : checkCode((before[lane]! >>> 0) + difference, bits)
      }
      return unpackValue(node, after)
    },
  }
}

function checkCode(code: number, bits: number): number {
  if (code >= 0 && code < 2 ** bits) return code
  return fail('out_of_range', `the difference leads to the code ${code}, which does not fit in ${bits} bits`)
}
