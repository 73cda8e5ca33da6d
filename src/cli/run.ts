import { createRequire } from 'node:module'
import { parseCall } from './command.js'
import { commands } from './commands.js'
import { causeOf, Failure, WrongCall } from './failure.js'
import { commandHelp, generalHelp } from './help.js'
import { print } from './output.js'
import { report, type Terminal } from './terminal.js'

/** Runs a command line, and gives its exit code. Whatever goes wrong becomes one line on standard error. */
export async function run(args: readonly string[], terminal: Terminal): Promise<number> {
  try {
    await dispatch(args, terminal)
    return 0
  } catch (thrown) {
    await report(terminal, 'error', causeOf(thrown))
    return thrown instanceof Failure ? thrown.exitCode : 1
  }
}

async function dispatch([name, ...rest]: readonly string[], terminal: Terminal): Promise<void> {
  if (name === '--version' || name === '-v') return print(`${packageVersion()}\n`, terminal)
  if (name === 'help' && rest[0]) return dispatch([rest[0], '--help'], terminal)
  if (name === '--help' || name === '-h' || name === 'help') return print(generalHelp(), terminal)
  if (name === undefined || !Object.hasOwn(commands, name)) {
    const problem = name === undefined ? 'a command is missing' : `${name} is not a command`
    throw new WrongCall(`${problem}: use one of ${Object.keys(commands).join(', ')} (see bitloom --help)`)
  }
  const command = commands[name]!
  const call = parseCall(name, command, rest)
  if (call === 'help') return print(commandHelp(name, command), terminal)
  return command.run(call.operands, call.options, terminal)
}

function packageVersion(): string {
  return (createRequire(import.meta.url)('../../package.json') as { version: string }).version
}
