import type { Layout, Messages, Workload } from './workloads.js'

/**
 * One library, set up for one workload. A library that prefers another shape of value gets it for free:
 * `prepare` and `restore` run outside the timing.
 */
export interface Contender {
  prepare?(message: Messages[Workload]): unknown
  restore?(decoded: unknown): unknown
  encode(value: unknown): Uint8Array
  /** Gives a function that writes a value at the start of `target` and returns the byte count. */
  encoderInto?(target: Uint8Array): (value: unknown) => number
  decode(bytes: Uint8Array): unknown
}

/** Warms the library with other schemas, then defines the workload's. */
export type SetUp = (workload: Workload, layout: Layout) => Contender

/**
 * Gives every axis the same type. A literal `{ x, y, z }` of types would share its hidden class with the
 * messages' vectors, and make V8 box their floats.
 */
export function axesOf<T>(axes: 'xyz' | 'xyzw', type: T): Record<string, T> {
  return Object.fromEntries([...axes].map((axis) => [axis, type]))
}

/** The same memory, for peers that write strings with Buffer's methods where there are any. */
export function asBufferOnNode(bytes: Uint8Array): Uint8Array {
  return typeof Buffer === 'undefined' ? bytes : Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)
}
