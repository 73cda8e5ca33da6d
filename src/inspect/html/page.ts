import { demand } from '../../bits/fault.js'
import { checkSpelling } from '../../runtime/spelling.js'
import { OFFSET_LEGEND } from '../field-text.js'
import type { Trace } from '../model.js'
import { contentsIn } from '../ownership.js'
import { summaryOf } from '../summary.js'
import { checkTrace } from '../trace.js'
import { SCRIPT, STYLE } from './assets.js'
import { bitGrids } from './bit-grid.js'
import { escaped } from './markup.js'
import { idsOf, outlineOf } from './outline.js'
import { valueTree } from './value-tree.js'

/** Settings for {@link formatTraceHtml}. */
export interface TraceHtmlOptions {
  /** The page's heading. Default: `'Trace'`. */
  readonly title?: string | undefined
}

/**
 * A trace as an HTML page that loads nothing: the bits, coloured by field, beside the value tree. Pointing at
 * either lights up the other. Strings from the payload stay text.
 */
export function formatTraceHtml(trace: Trace, { title = 'Trace' }: TraceHtmlOptions = {}): string {
  checkSpelling(arguments[1], 'formatTraceHtml', ['title'])
  demand(typeof arguments[1] !== 'string', 'formatTraceHtml', 'give the title as { title }')
  const root = outlineOf(checkTrace(trace, 'formatTraceHtml').root)
  const legend = contentsIn(root.field).length > 0 ? ` ${OFFSET_LEGEND}` : ''
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>${escaped(title)}</title>
<style>${STYLE}</style>
<header>
<h1>${escaped(title)}</h1><span class="${trace.issue ? 'failed' : 'read'}">${escaped(summaryOf(trace))}</span>
<p>Bits are drawn in the order they are read: a byte from its lowest bit up, unless it is msbFirst. Point to match, click to scroll.${legend}</p>
</header>
<section id="bits">${bitGrids(trace, idsOf(root))}</section>
<section id="tree">${valueTree(root)}</section>
<script>${SCRIPT}</script>
</html>
`
}
