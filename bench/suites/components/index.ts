import { combineSuites } from '../../harness/combine.js'
import type { Suite } from '../../harness/suite.js'
import { deltas } from './deltas.js'
import { receiving } from './receiving.js'
import { updates } from './updates.js'

export const suite: Suite = combineSuites([updates, receiving, deltas])
