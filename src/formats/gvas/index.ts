export { property } from './lookup.js'
export { gvas, type GvasOptions } from './save.js'
export type { Properties, Property, SaveContent, SaveGame, SaveHeader, PropertyValues } from './values.js'
