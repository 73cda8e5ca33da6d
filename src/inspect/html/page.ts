import { demand } from '../../bits/fault.js'
import { checkSpelling } from '../../runtime/spelling.js'
import type { Trace } from '../model.js'
import { printable } from '../printable.js'
import { traceTable } from '../trace-text.js'
import { checkTrace } from '../trace.js'
import { base64 } from './base64.js'
import { deflate } from './deflate.js'
import { pageDataOf } from './page-recorder.js'
import { SCRIPT } from './script.js'
import { STYLE } from './style.js'

const ROWS_WITHOUT_SCRIPT = 50

/** Settings for {@link formatTraceHtml}. */
export interface TraceHtmlOptions {
  /** The page's heading. Default: `'Trace'`. */
  readonly title?: string | undefined
}

/**
 * A trace as an HTML page that loads nothing: the fields as a tree, beside their bytes or bits. The page has every
 * field, also those that the trace folded, for which the payload is read again, so its bytes must not have changed.
 * Strings from it stay text.
 */
export function formatTraceHtml(trace: Trace, { title = 'Trace' }: TraceHtmlOptions = {}): string {
  checkSpelling(arguments[1], 'formatTraceHtml', ['title'])
  demand(typeof arguments[1] !== 'string', 'formatTraceHtml', 'give the title as { title }')
  const { outline, stream, bytes } = pageDataOf(checkTrace(trace, 'formatTraceHtml'))
  const parts = { outline: new TextEncoder().encode(JSON.stringify(outline)), stream, bytes }
  const data = Object.entries(parts).map(
    ([name, part]) => `<script type="text/plain" id="data-${name}">${base64(deflate(part))}</script>`,
  )
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>${escaped(title)}</title>
<style>${STYLE}</style>
<header>
<h1>${escaped(title)}</h1><span id="size">${sizeOf(trace)}</span>
<form id="find" role="search">
<input type="search" aria-label="Name, path or byte offset" placeholder="Name, path or byte offset" autocomplete="off" autocapitalize="off" spellcheck="false">
<output></output>
<button type="button" id="previous" aria-label="Previous match">↑</button><button aria-label="Next match">↓</button>
</form>
${problemOf(trace)}
</header>
<main>
<div id="tree" role="tree" aria-label="Fields">${withoutScript(trace)}</div>
<section id="details" tabindex="0" aria-label="Selected field"></section>
<section id="source" aria-label="Bytes"></section>
</main>
<footer><kbd>/</kbd> find <kbd>←↑↓→</kbd> move <kbd>Enter</kbd> from a field to its bits, and back <kbd>F</kbd> follow a pointer or look inside <kbd>B</kbd> go back</footer>
${data.join('\n')}
<script>${SCRIPT}</script>
</html>
`
}

/** Previews, such as those of mail programs, run no script. */
function withoutScript(trace: Trace): string {
  const table = traceTable(trace, ROWS_WITHOUT_SCRIPT).split('\n').map(escaped).join('\n')
  return `<noscript><p>Without JavaScript, only the first fields are shown.</p><pre>${table}</pre></noscript>`
}

function sizeOf({ bytes: { length } }: Trace): string {
  return `${length.toLocaleString('en')} ${length === 1 ? 'byte' : 'bytes'}`
}

function problemOf({ issue }: Trace): string {
  if (!issue) return ''
  const { bitOffset, code, message } = issue
  const place = `byte ${Math.floor(bitOffset / 8).toLocaleString('en')}${bitOffset % 8 ? `, bit ${bitOffset % 8}` : ''}`
  return `<button id="problem">Reading stopped at ${place} (${escaped(code)}): ${escaped(message)}</button>`
}

/** Text that stays text. */
function escaped(text: string): string {
  return printable(text).replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`)
}
