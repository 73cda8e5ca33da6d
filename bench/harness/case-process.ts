// The process that measures one case. It also runs alone, which suits a profiler:
//   node --expose-gc --cpu-prof bench/.build/default/bench/harness/case-process.js <suite> <case>
import { loadSuite } from './discovery.js'
import { fullEffort, quickEffort } from './effort.js'

const [suiteName = '', caseName, flag] = process.argv.slice(2)
const found = (await loadSuite(suiteName)).cases.find(({ name }) => name === caseName)
if (found === undefined) throw new Error(`No case "${caseName}" in ${suiteName}`)

const metrics = await found.measure(flag === '--quick' ? quickEffort : fullEffort)
// Exits outright, since a peer may leave a timer running.
if (process.send) process.send(metrics, () => process.exit())
else console.log(metrics)
