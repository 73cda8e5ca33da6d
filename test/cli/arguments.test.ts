import { expect, test } from 'vitest'
import manifest from '../../package.json' with { type: 'json' }
import { parseCall } from '../../src/cli/command.js'
import { commands } from '../../src/cli/commands.js'
import { readPage } from '../docs/pages.js'
import { bitloom } from './support.js'

test('--version gives the version of the package', async () => {
  expect(await bitloom('--version')).toMatchObject({ code: 0, stdout: `${manifest.version}\n` })
})

test.each(Object.entries(commands))('%s has help, with examples that parse', async (name, command) => {
  const { code, stdout } = await bitloom(`${name} --help`)
  expect([code, stdout]).toEqual([0, expect.stringMatching(new RegExp(`^Usage: bitloom ${name} `))])
  expect((await bitloom(`help ${name}`)).stdout).toBe(stdout)
  expect((await bitloom('--help')).stdout).toContain(command.examples[0])
  for (const example of command.examples) {
    expect(stdout).toContain(example)
    const words = example.split(`bitloom ${name} `)[1]!.split(' |')[0]!.split(' ')
    expect(parseCall(name, command, words)).toHaveProperty('operands')
  }
})

test.each(['decode', 'encode', 'inspect', 'check'])('the options of %s are documented', (name) => {
  for (const option of Object.keys(commands[name]!.options))
    expect(readPage('docs/cli.md')).toContain(`--${option}`)
})

test.each([
  ['', 'a command is missing: use one of decode, encode, inspect, check'],
  ['constructor', 'constructor is not a command'],
  ['decode', 'decode needs DEFINITION and FILE (see bitloom decode --help)'],
  ['decode gvas a b', 'decode takes DEFINITION and FILE, but also got b'],
  ['decode gvas a --pretty', 'decode has no option --pretty'],
  ['decode gvas a --version 2', 'did you mean --payload-version?'],
  ['decode gvas a -o', '-o needs a value, as in -o OUT.json'],
  ['decode gvas a -o --max-bytes 1M', '-o needs a value'],
  ['decode gvas a -o b --output c', '--output is given twice'],
  ['decode gvas a --payload-version 1.5', '--payload-version takes a whole number of at least 0, not 1.5'],
  ['decode gvas a --payload-version -1', '--payload-version takes a whole number of at least 0, not -1'],
  ['decode gvas a --max-bytes lots', '--max-bytes takes a size'],
  ['decode gvas missing.sav', 'cannot read missing.sav: no such file or directory'],
  ['decode gvas .', 'cannot read .: it is a folder'],
  ['encode gvas a.json', 'encode needs -o OUT'],
  ['encode gvas a.json -o b --exact=no', '--exact takes no value'],
  ['check a.ts --runs 0', '--runs takes a whole number of at least 1'],
  ['check a.ts --ci --update', '--ci never writes the lock file'],
])('"%s" is a wrong call', async (line, message) => {
  const { code, stdout, stderr } = await bitloom(line)
  expect(stderr).toMatch(/^error: .*\n$/)
  expect([code, stdout, stderr]).toEqual([2, '', expect.stringContaining(message)])
})

test.each([
  [true, {}, '\x1b[31merror:\x1b[39m'],
  [true, { NO_COLOR: '1' }, 'error:'],
  [true, { TERM: 'dumb' }, 'error:'],
  [false, {}, 'error:'],
])('colour: on a terminal %s, with %j', async (isTerminal, env, label) => {
  expect((await bitloom('decode', { isTerminal, env })).stderr.split(' ')[0]).toBe(label)
})
