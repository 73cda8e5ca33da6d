import { fail, listed, show, wrongType } from '../../../bits/fault.js'
import type { ReadCursor } from '../../../bits/reader.js'
import { readVarint, varintBits } from '../../../bits/varint.js'
import type { WriteCursor } from '../../../bits/writer.js'
import { interpreter } from '../../../runtime/interpreter/index.js'
import { checkNumber, gridCode } from '../../../schema/codes.js'
import type { IntNode, Node } from '../../../schema/node.js'

// The checks that explain a flat codec's failures. They are made by the command, and run in the standalone module.
// The interpreter's step can check any part. The commonest parts get a check that refuses the same in less code.

/** As much of a cursor as the interpreter's steps for flat codecs use. It counts what is written, and stores nothing. */
export type Probe = Pick<ReadCursor, 'bytes' | 'position' | 'need' | 'take' | 'fail'> &
  Pick<WriteCursor, 'put' | 'settle'> & { ambient: object }

/** Moves the probe past a part, or throws a fault. `value` is the part's, when writing. */
export type Check = (probe: Probe, value?: unknown) => unknown

type ValueCheck = (value: unknown) => unknown

export function writeCheckOf(node: Node): Check {
  const { maxBits } = node.extent
  if (node.kind === 'float' || node.kind === 'half') return sized(maxBits, checkNumber)
  if (node.kind === 'int') return sized(maxBits, integerIn(node.min, node.max))
  if (node.kind === 'grid')
    return sized(
      maxBits,
      node.outside === 'fail' ? numberIn(node.min, node.max) : (value) => gridCode(node, value),
    )
  if (node.kind === 'table' && node.tag.kind === 'int' && !node.open)
    return sized(maxBits, oneOf(node.values))
  if (node.kind !== 'varint') return interpreter.writerOf(node) as unknown as Check
  const { signed } = node
  const check = integerIn(node.min, node.max)
  return (probe, value) => {
    check(value)
    probe.take(varintBits(value as number, signed))
  }
}

export function readCheckOf(node: Node): Check {
  const { maxBits } = node.extent
  if (takesAnyBits(node)) return sized(maxBits)
  if (node.kind === 'grid') {
    const { steps } = node
    return (probe) => probe.take(maxBits) > steps && fail('out_of_range', `the code is above ${steps}`)
  }
  if (isPlainCode(node)) return coded(maxBits, node.min, integerIn(node.min, node.max))
  if (
    node.kind === 'table' &&
    isPlainCode(node.tag) &&
    takesAnyBits(node.tag) &&
    node.values[0] !== undefined &&
    !node.open
  ) {
    const { codes } = node
    return coded(maxBits, node.tag.min, (code) => {
      if (!codes.includes(code as number)) fail('unknown_tag', `no value has the code ${code}`)
    })
  }
  if (node.kind !== 'varint') return interpreter.readerOf(node) as unknown as Check
  const { signed } = node
  const check = integerIn(node.min, node.max)
  return (probe) => check(readVarint(probe as unknown as ReadCursor, signed))
}

/** Whether a node has a fixed width, and every code of that width is a value. */
function takesAnyBits(node: Node): boolean {
  const codes = 2 ** node.extent.maxBits
  switch (node.kind) {
    case 'int':
      return node.max - node.min + 1 === codes && node.bits <= 32
    case 'grid':
      return node.steps + 1 >= codes
    case 'table':
      return node.tag.kind === 'int' && node.codes.length === codes
    default:
      return node.kind === 'float' || node.kind === 'half'
  }
}

/** Whether a node's value is its least one plus its bits, as they lie. */
function isPlainCode(node: Node): node is IntNode {
  return node.kind === 'int' && node.bits <= 32 && !node.signed && node.order !== 'big'
}

/** The check of a part that always takes `bits`. Without `checkValue`, anything passes. */
export function sized(bits: number, checkValue?: ValueCheck): Check {
  if (!checkValue) return (probe) => probe.take(bits)
  return (probe, value) => {
    checkValue(value)
    probe.take(bits)
  }
}

function coded(bits: number, base: number, checkValue: ValueCheck): Check {
  return (probe) => checkValue(probe.take(bits) + base)
}

function integerIn(min: number, max: number): ValueCheck {
  return (value) => {
    if (typeof value !== 'number' || Math.floor(value) !== value) wrongType('an integer', value)
    if (!(value >= min && value <= max)) fail('out_of_range', `${value} is outside ${min} to ${max}`)
  }
}

function numberIn(min: number, max: number): ValueCheck {
  return (value) => {
    if (typeof value !== 'number') wrongType('a number', value)
    if (!(value >= min && value <= max)) fail('out_of_range', `${value} is outside ${min} to ${max}`)
  }
}

function oneOf(values: readonly unknown[]): ValueCheck {
  const expected = `expected ${listed(values)}, got `
  return (value) => {
    if (values.includes(value)) return
    const isSameType = values.some((known) => typeof known === typeof value)
    fail(isSameType ? 'out_of_range' : 'wrong_type', expected + show(value))
  }
}
