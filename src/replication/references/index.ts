export { reference, Unresolved } from './reference.js'
export { decodeWithReferences, resolveReferences, type Resolution } from './resolution.js'
export { referenceTable, type ReferenceTable } from './table.js'
