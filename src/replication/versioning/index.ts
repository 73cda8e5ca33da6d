export { describeLayout, fingerprint, type LayoutOptions } from './describe.js'
export { byVersion, removed, since, until, type VersionedFieldOptions } from './fields.js'
export type { Layout } from './layout-leaves.js'
