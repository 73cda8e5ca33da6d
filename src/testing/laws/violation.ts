import fc from 'fast-check'
import { hex } from '../../bits/hex.js'
import { isUint8Array } from '../../bits/input.js'

export type Law =
  'round trip' | 'stable re-encoding' | 'size bounds' | 'back ends agree' | 'damaged input' | 'JSON'

/** A broken law. It is not an `Error`, because shrinking makes a great many. */
export class Violation {
  constructor(
    readonly law: Law,
    readonly problem: string,
    readonly facts: Readonly<Record<string, string>> = {},
  ) {}
}

const MAX_PRINTED = 2000

export function printed(value: unknown): string {
  const text = isUint8Array(value) ? bracketed(value) : fc.stringify(value)
  return text.length > MAX_PRINTED ? `${text.slice(0, MAX_PRINTED)}…` : text
}

function bracketed(bytes: Uint8Array): string {
  return `<${hex(bytes)}>`
}
