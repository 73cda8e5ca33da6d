import { combineSuites } from '../../harness/combine.js'
import type { Suite } from '../../harness/suite.js'
import { largeFiles } from './large.js'

export const suite: Suite = combineSuites([largeFiles])
