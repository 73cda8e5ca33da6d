import type { Suite } from '../../harness/suite.js'
import { deltas } from './deltas.js'
import { receiving } from './receiving.js'
import { updates } from './updates.js'

const parts = [updates, receiving, deltas]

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
