import type { AnyCodec } from 'bitloom'
import { formatTraceHtml, trace, type TraceField, type TraceOptions } from 'bitloom/inspect'
import { deepStrictEqual, ok } from 'node:assert'
import { load } from '../../src/inspect/viewer/load.js'
import { Owners } from '../../src/inspect/viewer/owners.js'
import { lineageOf, Tree, type Field } from '../../src/inspect/viewer/tree.js'
import { keysOf } from '../../src/inspect/viewer/words.js'
import { toHex } from '../support/bytes.js'

/** A page's fields, as its script reads them. */
export async function treeOf(html: string): Promise<Tree> {
  const partOf = (name: string) => {
    const start = html.indexOf('>', html.indexOf(`id="data-${name}"`)) + 1
    return html.slice(start, html.indexOf('<', start))
  }
  return new Tree(await load(partOf))
}

export const pageOf = (codec: AnyCodec, bytes: Uint8Array, options?: TraceOptions) =>
  treeOf(formatTraceHtml(trace(codec, bytes, options)))

const fieldsOf = (tree: Tree, field = tree.root): Field[] => [
  field,
  ...[...tree.children(field)].flatMap((child) => fieldsOf(tree, child)),
]

/** Whether the page's text stands for the value. Most objects have only a preview, which is not compared. */
function shows(text: string, { type, value }: TraceField): boolean {
  if (typeof value === 'string') return text === JSON.stringify(value)
  if (typeof value === 'bigint' || typeof value === 'boolean') return text === String(value)
  if (value instanceof Uint8Array) return text === `<${toHex(value)}>` || value.length > 16
  if (type === 'quatSmallest3' || type === 'unitVec3') {
    const axes = text.match(/(?<=: )[^, ]+/g) ?? []
    return Object.values(Object(value)).every(
      (axis, at) => typeof axis !== 'number' || Math.abs(Number(axes[at]) - axis) < 1e-3,
    )
  }
  if (typeof value !== 'number') return true
  if (text === '' || Number.isInteger(value) ? text === String(value) : Object.is(Number(text), value))
    return true
  // A 32-bit float has its fewest digits, and a quantized number has ten.
  return (
    text !== '' &&
    (Math.fround(Number(text)) === value || Math.abs(Number(text) - value) <= 1e-9 * (1 + Math.abs(value)))
  )
}

/** Checks that the page of a folded trace has each leaf of the unfolded one, and can find it by its bits. */
export async function expectCompletePage(codec: AnyCodec, bytes: Uint8Array, options?: TraceOptions) {
  const tree = await pageOf(codec, bytes, { ...options, foldAfter: 1 })
  const whole = trace(codec, bytes, { ...options, foldAfter: Infinity, maxFields: Infinity })
  const bySpan = new Map<string, Field[]>()
  for (const field of fieldsOf(tree)) {
    const span = `${field.start}+${field.end - field.start}`
    bySpan.set(span, [...(bySpan.get(span) ?? []), field])
  }
  const owners = new Owners(tree)
  const check = (field: TraceField, source: Uint8Array, isInLine: boolean) => {
    const { label, type, path, bitOffset, bitLength, children, bytes: own = source } = field
    isInLine &&= !field.elsewhere && !field.bytes
    for (const child of children) check(child, own, isInLine)
    if (children.length > 0 || type === 'kept') return
    const candidates = bySpan.get(`${bitOffset}+${bitLength}`) ?? []
    const found = candidates.find((each) => {
      const keys = lineageOf(each).flatMap(keysOf)
      // A name that a custom codec read has moved to the group that it names.
      if (each.shape.label === '(name)') keys.pop()
      const hasPath = JSON.stringify(keys) === JSON.stringify(path)
      return (
        hasPath && Buffer.compare(tree.sources[each.source]!, own) === 0 && shows(tree.valueOf(each), field)
      )
    })
    ok(
      found,
      `${path.join('.')} ${label} ${type} at ${bitOffset} is not among: ${candidates.map((each) => tree.valueOf(each))}`,
    )
    if (isInLine && bitLength > 0 && !found.shape.children) {
      const owner = owners.at(tree.root, bitOffset + bitLength - 1)!
      deepStrictEqual([owner.start, owner.end], [found.start, found.end])
    }
  }
  check(whole.root, bytes, true)
  deepStrictEqual([tree.root.end, tree.outline.stops[0]], [whole.root.bitLength, whole.issue?.bitOffset])
  return tree
}
