/**
 * Gives a plain object a field. Where the built-in prototypes are frozen, assigning a key that is inherited from
 * them, such as `toString`, throws.
 */
export function setField(target: object, key: string | number, value: unknown): void {
  try {
    ;(target as Record<string, unknown>)[key] = value
  } catch {
    Object.defineProperty(target, key, { value, writable: true, enumerable: true, configurable: true })
  }
}

/** Like `setField`, for an object that belongs to the game. Its setters run, and its read-only properties throw. */
export function assignField(target: object, key: string, value: unknown): void {
  try {
    ;(target as Record<string, unknown>)[key] = value
  } catch (thrown) {
    let owner: object | null = target
    while (owner && !Object.hasOwn(owner, key)) owner = Object.getPrototypeOf(owner)
    if (!owner || owner === target || Object.getOwnPropertyDescriptor(owner, key)!.writable !== false)
      throw thrown
    setField(target, key, value)
  }
}
