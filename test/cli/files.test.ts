import { execFileSync } from 'node:child_process'
import {
  chmodSync,
  existsSync,
  lstatSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  truncateSync,
} from 'node:fs'
import { readFile } from 'node:fs/promises'
import { describe, expect, test } from 'vitest'
import { writeOutput, type Content } from '../../src/cli/output.js'
import type { Terminal } from '../../src/cli/terminal.js'
import { bitloom, inEmptyFolders, write } from './support.js'

inEmptyFolders()

const isWindows = process.platform === 'win32'
const save = (path: string, content: Content) =>
  writeOutput(path, content, { removeOnExit: async () => {} } as unknown as Terminal)
const text = (path: string) => readFileSync(path, 'utf8')
const systemError = (code: string) => Object.assign(new Error(code), { code })

describe('output', () => {
  test('that fails half-way leaves the old file, and nothing else', async () => {
    write({ 'a.json': 'old' })
    function* pieces() {
      yield 'new'
      throw systemError('ENOSPC')
    }
    await expect(save('a.json', pieces())).rejects.toMatchObject({
      message: 'cannot write a.json: ENOSPC',
      exitCode: 1,
    })
    expect([readdirSync('.'), text('a.json')]).toEqual([['a.json'], 'old'])
  })

  test.each(['none/a.json', '.', 'new/'])('to %s is a wrong call', async (path) => {
    await expect(save(path, 'new')).rejects.toMatchObject({ exitCode: 2 })
    expect(readdirSync('.')).toEqual([])
  })

  test.skipIf(isWindows)(
    'keeps the mode, and follows links, even to a file that is not there yet',
    async () => {
      write({ 'real/a': 'old' })
      chmodSync('real/a', 0o640)
      symlinkSync('real/a', 'a')
      symlinkSync('b', 'real/link')
      symlinkSync('real/link', 'b')
      await save('a', ['n', 'ew'])
      await save('b', 'made')
      expect([text('real/a'), statSync('real/a').mode & 0o777, text('real/b')]).toEqual([
        'new',
        0o640,
        'made',
      ])
      expect(['a', 'b'].map((path) => lstatSync(path).isSymbolicLink())).toEqual([true, true])
    },
  )

  test('leaves a read-only file alone', async () => {
    write({ a: 'old' })
    chmodSync('a', 0o444)
    await expect(save('a', 'new')).rejects.toThrow('cannot write a: it is read-only')
    expect(text('a')).toBe('old')
  })

  test.skipIf(isWindows)('goes through a named pipe', async () => {
    execFileSync('mkfifo', ['pipe'])
    const [received] = await Promise.all([readFile('pipe', 'utf8'), save('pipe', ['a', 'b'])])
    expect([received, statSync('pipe').isFIFO()]).toEqual(['ab', true])
  })

  test('ends quietly when its reader has gone, but not when the disk is full', async () => {
    expect(await bitloom('--help', { stdoutError: systemError('EPIPE') })).toMatchObject({
      code: 0,
      stderr: '',
    })
    expect(await bitloom('--help', { stdoutError: systemError('ENOSPC') })).toMatchObject({
      code: 1,
      stderr: 'error: cannot write to standard output: ENOSPC\n',
    })
  })
})

describe('input past the limit', () => {
  test.each([
    ['decode', 2 ** 28, '256 MiB'],
    ['inspect', 2 ** 28, '256 MiB'],
    ['encode -o out', 2 ** 30, '1 GiB'],
  ])('is refused by %s', async (command, size, limit) => {
    write({ big: '' })
    truncateSync('big', size + 1)
    expect(await bitloom(`${command} gvas big`)).toMatchObject({
      code: 1,
      stderr: `error: big is larger than the limit of ${limit}: --max-bytes raises it\n`,
    })
    expect(existsSync('out')).toBe(false)
  })

  test('is refused as a pipe passes it', async () => {
    let chunks = 0
    async function* endless() {
      for (; ; chunks++) yield new Uint8Array(1024)
    }
    const { stderr } = await bitloom('decode gvas - --max-bytes 4k', { stdin: endless() })
    expect([stderr, chunks]).toEqual([
      expect.stringContaining('<stdin> is larger than the limit of 4 KiB'),
      4,
    ])
  })
})
