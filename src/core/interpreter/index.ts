import type { Backend } from '../backend.js'
import type { Node, ReadStep, WriteStep } from '../node.js'
import { planOf } from '../plan.js'
import { listReader, listWriter } from './list.js'
import { floatReader, floatWriter, intReader, intWriter } from './number.js'
import { gridReader, gridWriter, packedReader, packedWriter, tableReader, tableWriter } from './scalar.js'
import { structReader, structWriter } from './struct.js'
import { selectReader, selectWriter, unionReader, unionWriter } from './union.js'
import { frameReader, frameWriter, lazyReader, lazyWriter, mapReader, mapWriter } from './wrapper.js'

/** Closures built once per node. They define the behaviour, errors included. */
export const interpreter: Backend = {
  writerOf: (node) => (planOf(node).interpretedWrite ??= buildWriter(node, interpreter)),
  readerOf: (node) => (planOf(node).interpretedRead ??= buildReader(node, interpreter)),
}

export function buildWriter(node: Node, backend: Backend): WriteStep {
  switch (node.kind) {
    case 'int':
      return intWriter(node)
    case 'float':
      return floatWriter(node)
    case 'grid':
      return gridWriter(node)
    case 'packed':
      return packedWriter(node)
    case 'table':
      return tableWriter(node, backend)
    case 'struct':
      return structWriter(node, backend)
    case 'list':
      return listWriter(node, backend)
    case 'union':
      return unionWriter(node, backend)
    case 'map':
      return mapWriter(node, backend)
    case 'frame':
      return frameWriter(node, backend)
    case 'select':
      return selectWriter(node, backend)
    case 'lazy':
      return lazyWriter(node, backend)
    case 'custom':
      return node.write
  }
}

export function buildReader(node: Node, backend: Backend): ReadStep {
  switch (node.kind) {
    case 'int':
      return intReader(node)
    case 'float':
      return floatReader(node)
    case 'grid':
      return gridReader(node)
    case 'packed':
      return packedReader(node)
    case 'table':
      return tableReader(node, backend)
    case 'struct':
      return structReader(node, backend)
    case 'list':
      return listReader(node, backend)
    case 'union':
      return unionReader(node, backend)
    case 'map':
      return mapReader(node, backend)
    case 'frame':
      return frameReader(node, backend)
    case 'select':
      return selectReader(node, backend)
    case 'lazy':
      return lazyReader(node, backend)
    case 'custom':
      return node.read
  }
}
