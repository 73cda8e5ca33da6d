import type { Definitions } from '../definition.js'
import { codecs } from './codecs.js'
import { combinators } from './combinators.js'
import { components } from './components.js'
import { deltaConversions } from './delta-conversions.js'
import { deltaFrames } from './delta-frames.js'
import { deltas } from './deltas.js'
import { engines } from './engines.js'
import { fileCombinators } from './file-combinators.js'
import { fileLeaves } from './file-leaves.js'
import { fileStructures } from './file-structures.js'
import { gvasSaves } from './gvas.js'
import { json } from './json.js'
import { layoutSettings } from './layout-settings.js'
import { layouts } from './layouts.js'
import { referenceGaps } from './reference-gaps.js'
import { storage } from './storage.js'
import { versions } from './versions.js'

const groups = {
  codecs,
  combinators,
  engines,
  components,
  deltas,
  versions,
  layouts,
  'delta conversions': deltaConversions,
  'delta frames': deltaFrames,
  'layout settings': layoutSettings,
  'reference gaps': referenceGaps,
  'file structures': fileStructures,
  'file combinators': fileCombinators,
  'file leaves': fileLeaves,
  gvas: gvasSaves,
  json,
  storage,
}

export const definitions: Definitions = Object.fromEntries(
  Object.entries(groups).flatMap(([group, members]) =>
    Object.entries(members).map(([name, definition]) => [`${group}: ${name}`, definition]),
  ),
)
