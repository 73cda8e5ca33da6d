export type { GameStructs } from './catalog.js'
export { property } from './lookup.js'
export type { MapHints } from './resolve.js'
export { gvas, type GvasOptions } from './save.js'
export type {
  MapProperty,
  OpaqueProperty,
  Properties,
  Property,
  PropertyValues,
  Quirks,
  SaveContent,
  SaveGame,
  SaveHeader,
  SetProperty,
  SoftObjectPath,
  TagDetails,
  Tagged,
  Text,
  TextArgument,
  TextHistory,
  Value,
} from './values.js'
