import { counted, tagOf } from '../bits/fault.js'
import { hex } from '../bits/hex.js'
import { isUint8Array } from '../bits/input.js'
import type { TraceField } from './model.js'

const MAX_TEXT = 60
const MAX_BYTES = 16
const MAX_PROPERTIES = 6

/** Spells out the characters that would steer a terminal, reorder a line or be invisible. */
export function printable(text: string): string {
  return text.replace(/[\p{C}\p{Zl}\p{Zp}]/gu, (char) => `\\u{${char.codePointAt(0)!.toString(16)}}`)
}

/** What to show as a field's value. A field with children leaves most of that to them. */
export function valueText(field: TraceField): string {
  const { value, children, foldedItems } = field
  if (foldedItems !== undefined) return counted(foldedItems, 'more item')
  if (field.stopped) return printable(field.case ?? '')
  if (field.case !== undefined) return printable(field.case)
  if (value === undefined) return field.type.endsWith('?') ? 'absent' : ''
  return isRecord(value) && children.length > 0 ? '' : printable(preview(value, true))
}

function isRecord(value: unknown): boolean {
  return typeof value === 'object' && value !== null && sizeOf(value) === undefined
}

/** A value in a few words. Without `expand`, an object's properties are left out. */
export function preview(value: unknown, expand: boolean): string {
  if (typeof value === 'string')
    return JSON.stringify(value.slice(0, MAX_TEXT)) + (value.length > MAX_TEXT ? '…' : '')
  if (typeof value === 'number') return numberText(value, expand ? 9 : 4)
  if (typeof value === 'bigint') return `${value}n`
  if (typeof value !== 'object' || value === null) return String(value)
  if (isUint8Array(value))
    return `<${hex(value.subarray(0, MAX_BYTES))}${value.length > MAX_BYTES ? ' …' : ''}>`
  if (tagOf(value) === 'Date') return (value as Date).toJSON() ?? 'an invalid date'
  const size = sizeOf(value)
  if (size !== undefined) return counted(size, 'item')
  if (!expand) return '{…}'
  const entries = Object.entries(value).filter(([, item]) => item !== undefined)
  const shown = entries
    .slice(0, MAX_PROPERTIES)
    .map(([key, item]) => `${key.slice(0, MAX_TEXT)}: ${preview(item, false)}`)
  return `{ ${[...shown, ...(entries.length > MAX_PROPERTIES ? ['…'] : [])].join(', ')} }`
}

function sizeOf(value: object): number | undefined {
  if (Array.isArray(value)) return value.length
  if (ArrayBuffer.isView(value) && 'length' in value) return value.length as number
  return ['Map', 'Set'].includes(tagOf(value)) ? (value as Set<unknown>).size : undefined
}

function numberText(value: number, digits: number): string {
  if (Object.is(value, -0)) return '-0'
  return String(Number.isInteger(value) ? value : Number(value.toPrecision(digits)))
}
