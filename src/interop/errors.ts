import * as t from 'io-ts'
import { Fault, show, tagOf, toIssue } from '../bits/fault.js'
import type { Reason } from './faults.js'

/** `PathReporter` prints an error's message in place of its context, so the message has the whole path. */
export function toValidationError(
  { path, reason }: Reason,
  input: unknown,
  outer: t.Context,
): t.ValidationError {
  const context = [...outer]
  let value = input
  for (const key of path) {
    value = partOf(value, key)
    context.push({ key: String(key), type: t.unknown, actual: value })
  }
  const { message } = toIssue(new Fault('invalid_value', reason, 0, [...pathOf(outer), ...path]))
  return { value, context, message }
}

export function toCodecFault([error]: t.Errors, typeName: string): Fault {
  if (!error) return new Fault('invalid_value', `expected ${typeName}`)
  const { value, context, message } = error
  // The members of a union fail one by one, but what was expected is the union.
  let last = context.length - 1
  while (isMember(context, last)) last--
  const reason = message ?? `expected ${context[last]?.type.name ?? typeName}, got ${show(value)}`
  return new Fault('invalid_value', reason, undefined, pathOf(context))
}

function partOf(whole: unknown, key: string | number): unknown {
  try {
    return tagOf(whole) === 'Map' ? (whole as Map<unknown, unknown>).get(key) : Object(whole)[key]
  } catch {
    // A getter that throws is what the error is about.
    return undefined
  }
}

function pathOf(context: t.Context): (string | number)[] {
  return context.flatMap(({ key }, index) => {
    if (index === 0 || isMember(context, index)) return []
    return [Array.isArray(context[index - 1]!.actual) && /^\d+$/.test(key) ? Number(key) : key]
  })
}

/** Whether an entry stands for a member of a union or an intersection, and so for the same value as its parent. */
function isMember(context: t.Context, index: number): boolean {
  const parent = context[index - 1]?.type
  return parent !== undefined && hasMembers(parent)
}

function hasMembers(type: object): boolean {
  const { _tag, type: wrapped } = type as { _tag?: string; type?: object }
  if (['RecursiveType', 'ReadonlyType', 'ExactType', 'RefinementType'].includes(_tag!))
    return hasMembers(wrapped!)
  return _tag === 'UnionType' || _tag === 'IntersectionType'
}
