import type { Suite } from '../../harness/suite.js'
import { libraries } from './libraries/index.js'
import { speedOf } from './speed.js'

export const suite: Suite = speedOf(libraries.filter(({ nodeOnly }) => !nodeOnly))

/** The packages that those cases import. */
export const peers = ['packcat', 'protobufjs', 'msgpackr', 'micro-packed']
