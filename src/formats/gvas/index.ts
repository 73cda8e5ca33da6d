export { property } from './lookup.js'
export { gvas, type GvasOptions } from './save.js'
export type { Properties, Property, SaveContent, SaveGame, SaveHeader, Values } from './values.js'
