import { basename } from 'node:path'
import { command } from './command.js'
import { DEFINITION_HELP, loadDefinition } from './definition.js'
import { print, writeOutput } from './output.js'
import { codecOptionsOf, decodingFailure, PAYLOAD_OPTIONS, readPayload } from './payload.js'

export const inspect = command({
  summary: "Show which of a file's bits are which field",
  operands: ['DEFINITION', 'FILE'],
  options: {
    html: { value: 'OUT.html', help: 'Write a page to browse, in place of the table' },
    ...PAYLOAD_OPTIONS,
  },
  details: `The table folds long lists, and the page has every item. A damaged file is shown up to
the place where reading stopped, and the exit code is then 1.

${DEFINITION_HELP}`,
  examples: [
    'bitloom inspect gvas Slot1.sav --html slot1.html',
    'bitloom inspect net.ts#Snapshot packet.bin',
  ],
  async run([definition, file], given, terminal) {
    const options = codecOptionsOf(given)
    const { forFile } = await loadDefinition(definition)
    const input = await readPayload(file, options, terminal)
    const { formatTrace, formatTraceHtml, trace } = await import('../inspect/index.js')
    const traced = trace(forFile(input.bytes, options), input.bytes, options)
    if (given.html === undefined) await print(`${formatTrace(traced)}\n`, terminal)
    else await writeOutput(given.html, formatTraceHtml(traced, { title: basename(input.name) }), terminal)
    if (traced.issue) throw decodingFailure(input, traced.issue)
  },
})
