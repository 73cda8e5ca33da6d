import { createHash } from 'node:crypto'

/** Bytes that do not compress, and are the same in every run. */
export const noise = (outputLength: number) =>
  new Uint8Array(createHash('shake128', { outputLength }).digest())
