export {
  describeLayout,
  fingerprint,
  type Layout,
  type LayoutOptions,
} from '../replication/versioning/index.js'
export { formatBandwidth } from './bandwidth.js'
export { formatTraceHtml, type TraceHtmlOptions } from './html/page.js'
export type { Trace, TraceField, TraceOptions } from './model.js'
export { formatSizeReport, sizeReport, type SizeReport } from './size-report.js'
export { formatTrace } from './trace-text.js'
export { trace } from './trace.js'
