import { formatPath } from '../../bits/fault.js'
import { endOf, isInLine, isWhereReadingStopped, UNREFERENCED } from '../model.js'
import { draft } from '../recorder.js'
import { NAME } from './format.js'
import type { PageField } from './page-field.js'

// Where the page's tree differs from the trace's, to be easier to find one's way in.

const PART = '(part)'

/** The children that the page shows for a field. */
export function childrenToShow(field: PageField): readonly PageField[] {
  let { children } = field
  if (children.length === 0) return children
  // What a frame keeps for writing is not in the file.
  if (children.at(-1)!.type === 'kept' || field.isSpace)
    children = children.filter(({ type }) => type !== 'kept')
  if (field.inner?.node.kind === 'custom') children = groupedByKey(field, children)
  if (field.isSpace) children = withUnreferencedApart(field, children)
  if (!isWhereReadingStopped(field)) return children
  // Reading stopped between two fields, so the place gets a row of its own.
  return [...children, { ...draft('(stopped)', field.path, '', endOf(field)), stopped: true }]
}

/**
 * A custom codec's reads are a flat list. Those under one key of `within` become a group, together with the
 * string before them if that is the key. So the name, tag and value of a property in a save are one row.
 */
function groupedByKey(parent: PageField, parts: readonly PageField[]): PageField[] {
  const depth = parent.path.length
  const shown: PageField[] = []
  for (let start = 0, end = 1; start < parts.length; start = end++) {
    const first = parts[start]!
    const isName = first.path.length === depth && typeof first.value === 'string'
    const key = isName ? (first.value as string) : first.path[depth]
    const belongs = (part: PageField | undefined): boolean =>
      part !== undefined && isInLine(part) && key !== undefined && part.path[depth] === key
    if (isInLine(first)) while (belongs(parts[end])) end++
    if (end - start === 1) shown.push(...asMembers(first, depth))
    else {
      const members = parts.slice(start, end).flatMap((part) => asMembers(part, depth + 1))
      if (isName) members[0] = { ...first, label: NAME, path: [...parent.path, key!] }
      shown.push(groupOf(parent, key!, members, parts[end - 1]!))
    }
  }
  return shown
}

/** Parts are not numbered, so that they can share a shape. */
function relabelled(part: PageField, depth: number): PageField {
  if (!isInLine(part)) return part
  const keys = part.path.slice(depth)
  const isWord = keys.length === 1 && typeof keys[0] === 'string'
  return { ...part, label: isWord ? (keys[0] as string) : formatPath(keys) || PART }
}

/** A part with no key of its own, but with named fields, gives its place to those. */
function asMembers(part: PageField, depth: number): readonly PageField[] {
  const isWrapper =
    isInLine(part) &&
    !part.isSpace &&
    part.path.length === depth &&
    part.case === undefined &&
    part.children.some(({ path }) => typeof path[depth] === 'string')
  return isWrapper ? childrenToShow(part) : [relabelled(part, depth)]
}

function groupOf(parent: PageField, key: string | number, members: PageField[], last: PageField): PageField {
  const path = [...parent.path, key]
  const { bitOffset } = members[0]!
  const result = parent.results?.get(key)
  const { type, value = result } = Object(result) as { type?: unknown; value?: unknown }
  return {
    ...draft(
      typeof key === 'string' ? key : `[${key}]`,
      path,
      typeof type === 'string' ? type : 'group',
      bitOffset,
    ),
    bitLength: endOf(last) - bitOffset,
    value: members.some((member) => member.path.length > path.length) ? undefined : value,
    children: members,
    ...(last.stopped && { stopped: true }),
  }
}

/** There may be padding after each of a million targets, so those runs get one row to open. */
function withUnreferencedApart(space: PageField, children: readonly PageField[]): readonly PageField[] {
  const isRun = ({ label, path }: PageField): boolean => label === UNREFERENCED && path === space.path
  const runs = children.filter(isRun).map((run): PageField => ({ ...run, elsewhere: true }))
  const fields = children.filter((child) => !isRun(child))
  if (runs.length < 2) return [...fields, ...runs]
  return [...fields, { ...draft(UNREFERENCED, space.path, 'runs', endOf(space)), children: runs }]
}
