// Values as JavaScript source.

export const PURE = '/* @__PURE__ */ '

export function isPrimitive(value: unknown): boolean {
  return Object(value) !== value && typeof value !== 'symbol'
}

export function primitiveText(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(value)
  if (typeof value === 'bigint') return `${value}n`
  return Object.is(value, -0) ? '-0' : String(value)
}

/** The name of a property or an export, in quotes if it needs them. */
export function nameText(name: string | number): string {
  return /^[A-Za-z_$][\w$]*$/.test(String(name)) ? String(name) : JSON.stringify(name)
}

function keyText(key: string): string {
  // Written any other way, this key would set the prototype.
  return key === '__proto__' ? '["__proto__"]' : nameText(key)
}

export function objectText(entries: readonly (readonly [string, string])[]): string {
  return `{ ${entries.map(([key, text]) => `${keyText(key)}: ${text}`).join(', ')} }`
}

const BUILT_INS = new Map<unknown, string>([
  [Array, 'Array'],
  [Array.isArray, 'Array.isArray'],
  [Number.isInteger, 'Number.isInteger'],
  ...Object.getOwnPropertyNames(Math).map((name) => [Reflect.get(Math, name), `Math.${name}`] as const),
])

/** The name of one of the language's functions that the library passes around, such as `Math.floor`. */
export function builtInName(fn: object): string | undefined {
  return BUILT_INS.get(fn)
}
