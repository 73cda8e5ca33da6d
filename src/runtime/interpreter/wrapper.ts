import { toFault, type Fault } from '../../bits/fault.js'
import { descend } from '../../bits/limits.js'
import type { LazyNode, MapNode } from '../../schema/node.js'
import type { Backend, ReadStep, WriteStep } from '../backend.js'

export function mapWriter({ child, encode, outerPath }: MapNode, backend: Backend): WriteStep {
  const writeChild = backend.writerOf(child)
  if (!outerPath) return (writer, value) => writeChild(writer, encode(value, writer))
  return (writer, value) => {
    const inner = encode(value, writer)
    try {
      writeChild(writer, inner)
    } catch (thrown) {
      throw withOuterPath(thrown, outerPath, value)
    }
  }
}

export function mapReader({ child, decode, outerPath }: MapNode, backend: Backend): ReadStep {
  const readChild = backend.readerOf(child)
  if (!outerPath) return (reader) => decode(readChild(reader), reader)
  return (reader) => {
    try {
      return decode(readChild(reader), reader)
    } catch (thrown) {
      throw withOuterPath(thrown, outerPath, undefined)
    }
  }
}

export function withOuterPath(thrown: unknown, outerPath: MapNode['outerPath'], outer: unknown): Fault {
  const fault = toFault(thrown)
  if (outerPath) fault.path = [...outerPath(fault.path, outer)]
  return fault
}

export function lazyWriter({ target }: LazyNode, backend: Backend): WriteStep {
  let step: WriteStep | undefined
  return (writer, value) => {
    descend(writer)
    ;(step ??= backend.writerOf(target()))(writer, value)
    writer.depth--
  }
}

export function lazyReader({ target }: LazyNode, backend: Backend): ReadStep {
  let step: ReadStep | undefined
  return (reader) => {
    descend(reader)
    const value = (step ??= backend.readerOf(target()))(reader)
    reader.depth--
    return value
  }
}
