import type { Suite } from './suite.js'

/** One suite that runs and reports all the parts, in order. */
export function combineSuites(parts: readonly Suite[]): Suite {
  return {
    cases: parts.flatMap(({ cases }) => cases),
    report(median) {
      const reports = parts.map((part) => part.report(median))
      return {
        tables: reports.flatMap(({ tables }) => tables),
        targets: reports.flatMap(({ targets }) => targets),
      }
    },
  }
}
