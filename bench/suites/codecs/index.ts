import { combineSuites } from '../../harness/combine.js'
import type { Suite } from '../../harness/suite.js'
import { bundleSize } from './bundle-size.js'
import { garbage } from './garbage.js'
import { libraries } from './libraries/index.js'
import { scaling } from './scaling.js'
import { speedOf } from './speed.js'

export const suite: Suite = combineSuites([speedOf(libraries), scaling, garbage, bundleSize])
