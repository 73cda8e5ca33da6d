// The library's own functions that generated code refers to, by name. A printer that writes to a file imports these.
// Any other constant in a routine is one of the language's functions, or belongs to the definition: its data, a user's
// function, a conversion, a default, or the step of a node that is not inlined.

export { float32, float64, halfCode, halfValue, swapBytes, words } from '../bits/ieee.js'
export { isUint8Array } from '../bits/input.js'
export { countEmptyItem } from '../bits/limits.js'
export { loadBytes, shiftBytes } from '../bits/runs.js'
export { storeShortUtf8 } from '../bits/text/utf8.js'
export { components, packedLanes } from '../schema/packing.js'
export { loadText, storedText, terminatedUnits } from '../schema/text.js'
export { branchAt } from '../schema/versions.js'
