// Kept tiny so that V8 inlines them: a double that crosses a real call is boxed.

/** 18 bits over ±1024, in 2^18 − 2 steps. */
export function coordinateCode(value: number): number {
  return ((value + 1024) * (262_142 / 2048) + 0.5) | 0
}

export function coordinateOf(code: number): number {
  const t = code / 262_142
  return -1024 * (1 - t) + 1024 * t
}

export function yawCode(degrees: number): number {
  return Math.floor(degrees * (1024 / 360) + 0.5) & 1023
}

export function yawOf(code: number): number {
  return code * (360 / 1024)
}
