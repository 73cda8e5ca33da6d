import type { Suite } from '../../harness/suite.js'
import { bundleSize } from './bundle-size.js'
import { garbage } from './garbage.js'
import { libraries } from './libraries/index.js'
import { scaling } from './scaling.js'
import { speedOf } from './speed.js'

const parts = [speedOf(libraries), scaling, garbage, bundleSize]

export const suite: Suite = {
  cases: parts.flatMap(({ cases }) => cases),
  report(median) {
    const reports = parts.map((part) => part.report(median))
    return {
      tables: reports.flatMap(({ tables }) => tables),
      targets: reports.flatMap(({ targets }) => targets),
    }
  },
}
