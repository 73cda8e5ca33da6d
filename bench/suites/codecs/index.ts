import { combineSuites } from '../../harness/combine.js'
import type { Suite } from '../../harness/suite.js'
import { aheadOfTime } from './ahead-of-time/index.js'
import { bundleSize } from './bundle-size.js'
import { garbage } from './garbage.js'
import { libraries } from './libraries/index.js'
import { options } from './options.js'
import { scaling } from './scaling.js'
import { shortString } from './short-string.js'
import { speedOf } from './speed.js'

export const suite: Suite = combineSuites([
  speedOf(libraries),
  shortString,
  options,
  aheadOfTime,
  scaling,
  garbage,
  bundleSize,
])
