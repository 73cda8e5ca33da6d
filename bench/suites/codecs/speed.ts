import type { Suite } from '../../harness/suite.js'
import type { Library } from './libraries/index.js'
import { speedReport } from './speed-report.js'
import { timedCases } from './timed-cases.js'

/** Every workload, layout and operation in these libraries. It needs nothing from Node. */
export function speedOf(libraries: readonly Library[]): Suite {
  return { cases: timedCases(libraries), report: (median) => speedReport(libraries, median) }
}
