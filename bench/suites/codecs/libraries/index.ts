import type { SetUp } from '../contender.js'
import type { Layout } from '../workloads.js'

export type Operation = 'encode' | 'encodeInto' | 'decode'

export interface Library {
  readonly name: string
  readonly layouts: readonly Layout[]
  readonly operations: readonly Operation[]
  /** It must write the very bytes that the hand-written code does. */
  readonly sharesWireFormat?: boolean
  readonly nodeOnly?: boolean
  /** On demand, so that a process holds only the library it measures. */
  load(): Promise<SetUp>
}

export const layouts: readonly Layout[] = ['float32', 'packed']
export const operations: readonly Operation[] = ['encode', 'encodeInto', 'decode']

const peer = { layouts: ['float32'], operations } as const

export const handWritten: Library = {
  name: 'hand-written',
  layouts,
  operations,
  load: async () => (await import('../hand-written/index.js')).setUp,
}
export const compiled: Library = {
  name: 'compiled',
  sharesWireFormat: true,
  layouts,
  operations,
  load: async () => (await import('./bitloom.js')).setUpWith('compiler'),
}

export const libraries: readonly Library[] = [
  handWritten,
  compiled,
  {
    name: 'interpreted',
    layouts,
    operations,
    sharesWireFormat: true,
    load: async () => (await import('./bitloom.js')).setUpWith('interpreter'),
  },
  { ...peer, name: 'packcat', load: async () => (await import('./packcat.js')).setUp },
  // avsc is built on Node's Buffer.
  { ...peer, name: 'avsc', nodeOnly: true, load: async () => (await import('./avsc.js')).setUp },
  { ...peer, name: 'protobufjs', load: async () => (await import('./protobufjs.js')).setUp },
  { ...peer, name: 'msgpackr', load: async () => (await import('./msgpackr.js')).setUp },
  {
    ...peer,
    name: 'micro-packed',
    operations: ['encode', 'decode'],
    load: async () => (await import('./micro-packed.js')).setUp,
  },
]
