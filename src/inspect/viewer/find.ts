import type { Path } from '../../bits/issue.js'
import { NAME, type Shape } from '../html/format.js'
import type { Field, Tree } from './tree.js'
import { isTag, keysOf, namingChild } from './words.js'

/** A search gives way to the browser after so many fields. */
const FIELDS_BETWEEN_PAUSES = 2000

/** The byte offset that is written as `4096`, `4,096` or `0x1000`. */
export function parseOffset(query: string): number | undefined {
  return /^(0x[\da-f]+|\d[\d,]*)$/i.test(query) ? Number(query.replaceAll(',', '')) : undefined
}

/** The keys of a path such as `players[3].name` or `slots["first one"]`. */
export function parsePath(query: string): Path | undefined {
  const keys: (string | number)[] = []
  const step = /\.?(?:\[(\d+)\]|\[("(?:[^"\\\p{Cc}]|\\["\\/bfnrt]|\\u[\da-f]{4})*")\]|([^.[\]]+))/uy
  while (step.lastIndex < query.length) {
    const [, index, quoted, word] = step.exec(query) ?? []
    const key = index ?? word ?? (quoted && (JSON.parse(quoted) as string))
    if (key === undefined) return undefined
    keys.push(key)
  }
  return keys
}

/** The field with this path. Parts of the layout on the way, such as a pointer's target, need no key. */
export function fieldAt(tree: Tree, path: Path, parent = tree.root): Field | undefined {
  if (path.length === 0) return parent
  const { firstItem, items } = tree.survey(parent)
  const index = /^\d+$/.test(String(path[0])) ? Number(path[0]) : Infinity
  if (index < items) {
    for (const item of tree.children(parent, firstItem + index, ({ label }) => label === undefined))
      if (item.index === index) return fieldAt(tree, path.slice(1), item)
  }
  const leadsOn = ({ label, keys = [] }: Shape): boolean =>
    label !== undefined && keys.every((key, at) => at >= path.length || String(key) === String(path[at]))
  // A custom codec may read several things under one key. The value comes last, after tags and lengths.
  for (const child of [...tree.children(parent, 0, leadsOn)].reverse()) {
    const found = fieldAt(tree, path.slice(keysOf(child).length), child)
    if (found) return found
  }
  return undefined
}

/**
 * The fields whose name, case or text contains `needle`, in any case of letters. Now and then it gives
 * `undefined`, so that a long search can be paused.
 */
export function* fieldsMatching(tree: Tree, needle: string): Generator<Field | undefined, void> {
  const lower = needle.toLowerCase()
  const has = (text: string | undefined): boolean => text !== undefined && text.toLowerCase().includes(lower)
  // Strings are shown in quotes, with JSON's escapes.
  const escaped = JSON.stringify(lower).slice(1, -1)
  const textHas = (text: string): boolean =>
    text.startsWith('"') && [lower, escaped].some((each) => text.toLowerCase().includes(each))
  const { shapes, readings } = tree.outline
  const mayHold = readings.map(
    ({ kind, names = {} }) => kind === 'text' || kind === 'stored' || Object.values(names).some(textHas),
  )
  const isNamed = ({ label, keys, case: name }: Shape): boolean =>
    (keys !== undefined && has(label)) || has(name)
  const hasText = ({ label, reading }: Shape): boolean =>
    reading !== undefined && mayHold[reading]! && label !== NAME
  const promising = new Set<Shape>()
  for (const shape of shapes) {
    const { children = [] } = shape
    if (
      isNamed(shape) ||
      hasText(shape) ||
      children === 'in stream' ||
      children.some((at) => promising.has(shapes[at]!))
    )
      promising.add(shape)
  }
  const isPromising = (shape: Shape): boolean => promising.has(shape)

  // A stack of its own, since nested generators would each pass on every result.
  const open = [[tree.root].values() as Iterator<Field, void>]
  let last: Field | undefined
  for (let seen = 1; open.length > 0; seen++) {
    if (seen % FIELDS_BETWEEN_PAUSES === 0) yield undefined
    const field = open.at(-1)!.next().value
    if (!field) {
      open.pop()
      continue
    }
    const { shape, parent } = field
    if (isNamed(shape)) yield (last = field)
    else if (hasText(shape) && textHas(tree.valueOf(field))) {
      // Who looks for a name from the file wants what it names. A union's tag stands for the union too.
      const standsForParent =
        parent && (namingChild(tree, parent)?.position === field.position || isTag(tree, field))
      const match = standsForParent ? parent : field
      if (match !== last) yield (last = match)
    }
    if (shape.children) open.push(tree.children(field, 0, isPromising))
  }
}
