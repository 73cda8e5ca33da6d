export { fromJson, toJson } from './convert.js'
export type { Json } from './form.js'
