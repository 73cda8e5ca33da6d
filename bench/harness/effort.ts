import type { Effort } from './suite.js'

export const fullEffort: Effort = { quick: false, warmUpMs: 400, measureMs: 250 }
export const quickEffort: Effort = { quick: true, warmUpMs: 250, measureMs: 120 }
