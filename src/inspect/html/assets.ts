export const STYLE = `
:root { color-scheme: dark; --dim: #8b93a7; --alarm: #ff7b72 }
* { box-sizing: border-box }
body { margin: 0; height: 100vh; display: grid; grid-template: auto minmax(0, 1fr) / auto minmax(0, 1fr);
  background: #11141b; color: #e3e7f0; font: 13px/1.75 ui-monospace, Menlo, Consolas, monospace }
header { grid-column: 1 / -1; padding: 12px 20px; border-bottom: 1px solid #262b38; overflow-wrap: anywhere }
h1 { display: inline; margin-right: 16px; font: 600 16px system-ui, sans-serif }
header p { margin: 0; color: var(--dim); font-family: system-ui, sans-serif }
.failed, .stopped > b { color: var(--alarm) }
b, i { font: inherit }
i { color: var(--dim) }
#bits, #tree { overflow: auto; padding: 14px 20px }
#bits { border-right: 1px solid #262b38; scrollbar-gutter: stable }
#bits div { display: grid; grid-template-columns: minmax(4ch, auto) 35ch 11ch; gap: 2ch; justify-content: end;
  white-space: pre }
#bits div > :first-child { text-align: right }
#bits b { padding: 2px 0; background: hsl(var(--hue) 45% 24%); color: hsl(var(--hue) 85% 82%); cursor: pointer }
#bits h2 { margin: 20px 0 6px; max-width: 56ch; font: 600 13px system-ui, sans-serif; overflow-wrap: anywhere }
#bits b.unreferenced:not(.lit) { background: repeating-linear-gradient(135deg, #262b38 0 3px, #11141b 3px 6px); color: var(--dim) }
#bits b.lit { background: hsl(var(--hue) 85% 72%); color: #11141b }
#bits b.unread { background: none; color: #5c6478; cursor: default }
mark { position: relative; outline: 2px solid var(--alarm) }
#tree details > :not(summary) { margin-left: 2ch }
.row { display: flex; gap: 1.5ch; padding: 0 6px; border-radius: 4px; white-space: pre; cursor: pointer }
.row::before { content: '■'; color: hsl(var(--hue) 70% 62%) }
summary.row::before { content: '▸'; color: var(--dim) }
[open] > summary.row::before { content: '▾' }
.row > span { flex: 1; overflow: hidden; text-overflow: ellipsis; color: #a5d6ff }
.row.lit { background: hsl(var(--hue) 40% 24%) }
`

export const SCRIPT = `
const [bits, tree] = ['bits', 'tree'].map((id) => document.getElementById(id))
const rows = [...tree.querySelectorAll('.row')]
const cells = rows.map(() => [])
for (const cell of bits.querySelectorAll('[data-id]')) cells[cell.dataset.id].push(cell)

const rowAt = (event) => rows[event.target.closest('[data-id]')?.dataset.id]
const cellsIn = (span) => {
  const [grid, start, end] = span.split(' ').map(Number)
  const all = document.querySelectorAll('#grid' + grid + ' [data-at]')
  return [...all].filter(({ dataset }) => dataset.at >= start && dataset.at < end)
}
const cellsOf = ({ dataset: { id, last, span } }) =>
  [span ? cellsIn(span) : [], ...cells.slice(Number(id), Number(last) + 1)].flat()
const groupsAround = (row) => {
  const group = (row.matches('summary') ? row.parentElement : row).parentElement.closest('details')
  return group ? [group, ...groupsAround(group.firstElementChild)] : []
}

let lit = []
function light(event) {
  const row = rowAt(event)
  for (const element of lit) element.classList.remove('lit')
  // A row inside a closed group is stood in for by that group's heading.
  const headings = row ? groupsAround(row).filter((group) => !group.open).map((group) => group.firstElementChild) : []
  lit = row ? [row, ...headings, ...cellsOf(row)] : []
  for (const element of lit) element.classList.add('lit')
}
document.addEventListener('mouseover', light)
document.addEventListener('focusin', light)

bits.addEventListener('click', (event) => {
  const row = rowAt(event)
  if (!row) return
  for (const group of groupsAround(row)) group.open = true
  row.scrollIntoView({ block: 'nearest' })
})
tree.addEventListener('click', (event) => {
  const row = rowAt(event)
  if (row) cellsOf(row)[0]?.scrollIntoView({ block: 'nearest' })
})
for (const stop of [[...bits.querySelectorAll('mark')].at(-1), rows.findLast((row) => row.matches('.stopped'))]) {
  stop?.scrollIntoView({ block: 'center' })
}
`
