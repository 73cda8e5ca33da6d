import { toFault } from '../../bits/fault.js'
import type { Backend } from '../backend.js'
import type { FrameNode, LazyNode, MapNode, ReadStep, WriteStep } from '../node.js'

export function mapWriter({ child, encode, outerPath }: MapNode, backend: Backend): WriteStep {
  const writeChild = backend.writerOf(child)
  if (!outerPath) return (writer, value) => writeChild(writer, encode(value, writer))
  return (writer, value) => {
    const inner = encode(value, writer)
    try {
      writeChild(writer, inner)
    } catch (thrown) {
      const fault = toFault(thrown)
      fault.path = [...outerPath(fault.path, value)]
      throw fault
    }
  }
}

export function mapReader({ child, decode }: MapNode, backend: Backend): ReadStep {
  const readChild = backend.readerOf(child)
  return (reader) => decode(readChild(reader), reader)
}

export function frameWriter({ child, write }: FrameNode, backend: Backend): WriteStep {
  const writeChild = backend.writerOf(child)
  return (writer, value) => write(writer, value, writeChild)
}

export function frameReader({ child, read }: FrameNode, backend: Backend): ReadStep {
  const readChild = backend.readerOf(child)
  return (reader) => read(reader, readChild)
}

export function lazyWriter({ target }: LazyNode, backend: Backend): WriteStep {
  let step: WriteStep | undefined
  return (writer, value) => {
    writer.descend()
    ;(step ??= backend.writerOf(target()))(writer, value)
    writer.depth--
  }
}

export function lazyReader({ target }: LazyNode, backend: Backend): ReadStep {
  let step: ReadStep | undefined
  return (reader) => {
    reader.descend()
    const value = (step ??= backend.readerOf(target()))(reader)
    reader.depth--
    return value
  }
}
