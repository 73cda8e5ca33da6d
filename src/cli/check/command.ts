import { command } from '../command.js'
import { WrongCall } from '../failure.js'
import { integerOption } from '../payload.js'

export const check = command({
  summary: "Test a module's codecs, and hold their layouts to a lock file",
  operands: ['MODULE'],
  options: {
    update: { short: 'u', help: 'Accept changed and removed layouts into the lock file' },
    ci: { help: 'Never write the lock file, and fail if it is out of date. Default: if $CI is set' },
    lock: { value: 'FILE', help: 'The lock file. Default: save.lock.json for save.ts' },
    runs: { value: 'N', help: 'How many values to try, for each codec and version. Default: 100' },
    seed: { value: 'N', help: 'Try other values. Default: 1' },
  },
  details: `Runs the laws and every version of each exported codec and component, and of the parts of
each protocol. It needs the package fast-check.

New exports and versions are added to the lock file, which you commit. A layout that is in
it may not change or go. A layout cannot show what your own functions do, so the lock misses
changes inside bind, custom, imap and migrations.`,
  examples: [
    'bitloom check src/save.ts',
    'bitloom check src/save.ts --ci --runs 1000',
    'bitloom check src/save.ts --update',
  ],
  async run([path], given, terminal) {
    const effort = {
      runs: integerOption(given, 'runs', 1) ?? 100,
      seed: integerOption(given, 'seed', -(2 ** 31)) ?? 1,
    }
    if (given.ci && given.update)
      throw new WrongCall('--ci never writes the lock file, so it cannot go with --update')
    const isCi = given.ci || !['', '0', 'false'].includes(terminal.env.CI?.toLowerCase() ?? '')
    const mode = given.update ? 'update' : isCi ? 'frozen' : 'add'
    const { checkModule } = await import('./check-module.js')
    await checkModule(path, { effort, mode, lockPath: given.lock }, terminal)
  },
})
