export { property } from './lookup.js'
export type { GvasOptions } from './options.js'
export { gvas } from './save.js'
export type {
  MapProperty,
  OpaqueProperty,
  Properties,
  Property,
  PropertyValues,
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
