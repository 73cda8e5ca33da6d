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

const GLOBALS = { Array, Math, Number, Object }

/** The name of one of the language's functions that generated code may call, such as `Math.floor`. */
export function builtInName(fn: unknown): string | undefined {
  for (const [name, holder] of Object.entries(GLOBALS)) {
    if (holder === fn) return name
    const key = Object.getOwnPropertyNames(holder).find((each) => Reflect.get(holder, each) === fn)
    if (key) return `${name}.${key}`
  }
  return undefined
}
