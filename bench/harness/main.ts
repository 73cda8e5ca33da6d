import { parseArgs } from 'node:util'
import { loadSuite, suiteNames } from './discovery.js'
import { fullEffort, quickEffort } from './effort.js'
import { describeMachine } from './machine.js'
import { renderReport } from './markdown.js'
import { measureInNewProcess } from './new-process.js'
import { runRounds } from './rounds.js'
import { least, median } from './statistics.js'
import type { Metrics, Suite } from './suite.js'

const usage = `npm run bench -- [suite] [filter ...] [--quick] [--rounds N] [--best] [--list]

  suite     ${suiteNames().join(', ')}; all of them by default. "browser" runs the codecs in Chromium
  filter    regular expressions that a case's name must all match: entities/packed 'compiled|hand'
  --quick   one short round, for tuning
  --rounds  how many times each case runs; 5 by default, 1 in the browser
  --best    report each case's best round instead of the median, for a machine whose speed wavers
  --list    print the names of the cases`

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    quick: { type: 'boolean' },
    rounds: { type: 'string' },
    best: { type: 'boolean' },
    list: { type: 'boolean' },
    help: { type: 'boolean' },
  },
})
const [chosenSuite, ...patterns] = positionals
const filters = patterns.map((pattern) => new RegExp(pattern))
const effort = flags.quick ? quickEffort : fullEffort
const rounds = Number(flags.rounds ?? (flags.quick || chosenSuite === 'browser' ? 1 : 5))
if (!Number.isInteger(rounds) || rounds < 1) throw new Error('--rounds takes a positive whole number')

async function run(
  title: string,
  suite: Suite,
  engine: string,
  measure: (caseName: string) => Promise<Metrics>,
): Promise<void> {
  if (flags.list) return console.log(suite.cases.map(({ name }) => `${title} ${name}`).join('\n'))
  const plan = { rounds, filters, summarize: flags.best ? least : median }
  const { median: figureOf, failed } = await runRounds(suite.cases, plan, measure)
  const summary = `${flags.best ? 'Best' : 'Median'} of ${rounds} rounds`
  const method = `${rounds === 1 ? 'One round' : summary}${effort.quick ? ', quick' : ''}`
  console.log(`## ${title}\n\n${engine} on ${describeMachine()}. ${method}.\n`)
  console.log(`${renderReport(suite.report(figureOf))}\n`)
  if (failed.length > 0) {
    console.log(`**Failed:** ${failed.join(', ')}\n`)
    process.exitCode = 1
  }
}

async function runInChromium(): Promise<void> {
  const { suite, peers } = await import('../suites/codecs/browser.js')
  const { openChromium } = await import('./browser/chromium.js')
  const browser = await openChromium('/bench/suites/codecs/browser.js', peers)
  try {
    await run('browser', suite, `Chromium ${browser.version}`, (caseName) =>
      browser.measure(caseName, effort),
    )
  } finally {
    await browser.close()
  }
}

if (flags.help) {
  console.log(usage)
} else if (chosenSuite === 'browser') {
  await runInChromium()
} else {
  for (const name of chosenSuite === undefined ? suiteNames() : [chosenSuite]) {
    const measure = (caseName: string): Promise<Metrics> => measureInNewProcess(name, caseName, effort)
    await run(name, await loadSuite(name), `Node ${process.versions.node}`, measure)
  }
}
