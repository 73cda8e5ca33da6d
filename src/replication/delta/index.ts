export { delta, type Delta } from './delta.js'
export { keyedList, type ComputedKey } from './keyed-list.js'
