#!/usr/bin/env node
import { causeOf } from './failure.js'
import { run } from './run.js'
import { report, type Channel, type Terminal } from './terminal.js'

function channelOf(stream: NodeJS.WriteStream): Channel {
  const write = stream.write.bind(stream)
  // A failed write is reported to its callback. Without a listener, it would also end the process.
  stream.on('error', () => {})
  return {
    isTerminal: stream.isTTY === true,
    write: (data) =>
      new Promise((resolve, reject) => write(data, (error) => (error ? reject(error) : resolve()))),
  }
}

const terminal: Terminal = {
  stdin: () => process.stdin,
  stdout: channelOf(process.stdout),
  stderr: channelOf(process.stderr),
  env: process.env,
}

// The user's module runs in this process. What it prints must stay out of the command's output.
process.stdout.write = process.stderr.write.bind(process.stderr)

// Nor may it end the process as if the command had succeeded.
let earlyEnd = 'the module ended the process, or waits for something that never happens'
function reportEarlyEnd(): void {
  void report(terminal, 'error', earlyEnd)
  process.exitCode = 2
}
process.on('exit', reportEarlyEnd)
process.on('uncaughtException', (thrown) => {
  earlyEnd = `the module threw: ${causeOf(thrown)}`
  process.exit()
})

const exitCode = await run(process.argv.slice(2), terminal)
process.off('exit', reportEarlyEnd)
// It may also have left a timer or a server running.
process.exit(exitCode)
