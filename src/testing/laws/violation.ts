import fc from 'fast-check'

export type Law = 'round trip' | 'stable re-encoding' | 'size bounds' | 'back ends agree' | 'damaged input'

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
  const text = value instanceof Uint8Array ? hex(value) : fc.stringify(value)
  return text.length > MAX_PRINTED ? `${text.slice(0, MAX_PRINTED)}…` : text
}

function hex(bytes: Uint8Array): string {
  return `<${Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join(' ')}>`
}
