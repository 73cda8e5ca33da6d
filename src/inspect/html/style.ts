export const STYLE = `
:root { color-scheme: light dark; --page: #fff; --panel: #f5f6f9; --line: #d9dce5; --text: #1b2030; --dim: #5d667c;
  --value: #0a52a8; --accent: #2160d8; --chosen: #dde8fd; --alarm: #bc1f2a; --cell: 70% 90%; --ink: 70% 22%;
  --lit: 80% 33%; --mono: 13px ui-monospace, Menlo, Consolas, monospace }
@media (prefers-color-scheme: dark) {
  :root { --page: #11141b; --panel: #181c26; --line: #2b3141; --text: #e3e7f0; --dim: #97a0b5; --value: #a5d6ff;
    --accent: #79aaff; --chosen: #233659; --alarm: #ff8b82; --cell: 38% 20%; --ink: 70% 82%; --lit: 85% 74% }
}
* { box-sizing: border-box }
body { margin: 0; height: 100dvh; display: flex; flex-direction: column; background: var(--page); color: var(--text);
  font: 13px/1.5 system-ui, sans-serif }
b, i { font: inherit }
i { color: var(--dim) }
[hidden] { display: none !important }
:focus-visible { outline: 2px solid var(--accent); outline-offset: -2px }
button, input { padding: 3px 10px; border: 1px solid var(--line); border-radius: 6px; background: var(--page);
  color: inherit; font: inherit }
button { cursor: pointer }
button[aria-pressed=true] { border-color: var(--accent); background: var(--chosen) }

header { display: flex; flex-wrap: wrap; align-items: baseline; gap: 6px 12px; padding: 8px 12px;
  border-bottom: 1px solid var(--line) }
h1 { margin: 0; font-size: 16px; overflow-wrap: anywhere }
#size, output, footer { color: var(--dim) }
#find { flex: 1 1 300px; max-width: 520px; margin-left: auto; display: flex; align-items: baseline; gap: 4px }
#find input { flex: 1; min-width: 12ch }
output:not(:empty) { padding: 0 4px }
#problem { flex-basis: 100%; max-height: 5em; overflow: auto; border-color: var(--alarm); color: var(--alarm);
  text-align: left; overflow-wrap: anywhere }
footer { padding: 4px 12px; border-top: 1px solid var(--line); font-size: 12px }
kbd { margin-left: 12px; padding: 0 4px; border: 1px solid var(--line); border-radius: 4px; font: inherit }
kbd:first-child { margin: 0 }
main { flex: 1; min-height: 0; display: grid;
  grid-template: 'tree source' minmax(0, 1fr) 'details source' auto / minmax(0, 1fr) min(55%, 670px) }

#tree { grid-area: tree; overflow: auto; padding: 6px 4px 44px; font: var(--mono); line-height: 22px }
.row { display: flex; padding: 0 8px 0 min(var(--level) * 12px, 50%); border-radius: 4px; cursor: pointer }
.twisty { flex: none; width: 22px; color: var(--dim); text-align: center }
.twisty::before { content: '■'; color: hsl(var(--hue) 65% 56%) }
[aria-expanded] > .twisty::before { content: '▸'; color: inherit }
[aria-expanded=true] > .twisty::before { content: '▾' }
.cells { flex: 1; min-width: 0; display: flex; flex-wrap: wrap; column-gap: 1.2ch }
.cells > * { max-width: 100%; overflow: hidden; text-overflow: ellipsis; white-space: pre }
.cells > .name { white-space: normal; overflow-wrap: anywhere }
.name.part { color: var(--dim) }
.caption { font-weight: 700 }
.value { color: var(--value) }
.value.long { flex: 1 1 0; min-width: min(24ch, 100%) }
.summary { flex: 1 1 0; min-width: min(8ch, 100%); color: var(--dim) }
[aria-expanded=true] .summary:not(.count) { display: none }
.type { flex: none; max-width: 30%; margin-left: 1.5ch; overflow: hidden; text-overflow: ellipsis; white-space: pre }
.row:hover, .row.pointed { background: var(--panel) }
.row[aria-selected=true] { background: var(--chosen) }
.stopped .name, .stopped .value { color: var(--alarm) }

noscript pre { line-height: 1.4 }

#details { grid-area: details; height: 132px; overflow: auto; padding: 8px 12px; border-top: 1px solid var(--line);
  background: var(--panel); overflow-wrap: anywhere }
#details.whole { height: 55dvh }
#details pre > * { display: block }
#details pre > * + * { content-visibility: auto; contain-intrinsic-height: auto 15000px }
#details h2 { margin: 0; font: var(--mono); font-weight: 700; line-height: 20px }
#details nav { float: right; display: flex; gap: 4px; margin-left: 8px }
#details p { margin: 0; font-size: 12px; color: var(--dim) }
#details pre { margin: 2px 0; font: var(--mono); line-height: 20px; color: var(--value); white-space: pre-wrap }

#source { grid-area: source; min-width: 0; min-height: 0; display: flex; flex-direction: column;
  border-left: 1px solid var(--line) }
.toolbar { display: flex; align-items: center; gap: 4px; padding: 6px 12px }
.toolbar h2 { flex: 1; margin: 0; font: inherit; font-weight: 600; overflow-wrap: anywhere }
#bytes { flex: 1; min-height: 0; overflow: hidden scroll; overflow-anchor: none }
.window { position: sticky; top: 0; overflow: hidden }
.line { display: flex; gap: 2ch; height: 22px; padding: 0 12px; font: var(--mono); line-height: 22px; white-space: pre }
.line > :first-child { flex: none; width: var(--offset-width); text-align: right }
.line > :nth-child(2) { flex: none; width: var(--main-width) }
.line.headings { color: var(--dim); border-bottom: 1px solid var(--line) }
.line b { display: inline-block; height: 20px; line-height: 20px; color: var(--dim); cursor: pointer }
.line b.owned { background: hsl(var(--hue) var(--cell)); color: hsl(var(--hue) var(--ink)) }
.hex > :nth-child(2) > b { width: 3ch; text-align: center }
.bits > :nth-child(2) > b.starts-byte, .bits > :nth-child(3) > b + b { margin-left: 1ch }
.line > :nth-child(3) > b.owned:not(.lit) { background: none }
.line b.unreferenced { background: repeating-linear-gradient(135deg, var(--line) 0 2px, transparent 2px 6px) }
.line b.pointed { box-shadow: inset 0 -2px var(--text) }
.line b.lit { background: hsl(var(--hue, 220) var(--lit)); color: var(--page) }
#bytes:focus .cursor { position: relative; outline: 2px solid var(--text) }
mark { position: relative; background: none }
mark::before { content: ''; position: absolute; top: -4px; left: -1px; width: 3px; height: 24px; background: var(--alarm) }
.stop-note { color: var(--alarm) }

@media (max-width: 899px) {
  main { grid-template: 'tree' minmax(0, 5fr) 'details' auto 'source' minmax(0, 3fr) / minmax(0, 1fr) }
  #source { border-left: 0; border-top: 1px solid var(--line) }
  #details { height: 116px }
  #find { max-width: none }
  footer { display: none }
}
@media (max-width: 559px) {
  .type { display: none }
  .row { padding-left: min(var(--level) * 8px, 40%) }
}
`
