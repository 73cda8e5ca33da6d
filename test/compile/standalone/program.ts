import { compare } from './compare.js'
import { subjects } from './subjects.js'

// Most of the calls throw, and stacks would take longer than all the rest.
Error.stackTraceLimit = 0

const findings: Record<string, unknown> = {}
for (const name of process.argv.slice(2))
  findings[name] = await compare(subjects[name as keyof typeof subjects]())
console.log(JSON.stringify(findings))
