import { spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { closeSync, mkdirSync, openSync, readdirSync, readFileSync, watch, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { gzipSync } from 'node:zlib'
import { beforeAll, expect, test } from 'vitest'
import manifest from '../../package.json' with { type: 'json' }
import { installForCommand } from './install.js'

const SOURCE = `
  import { array, struct, u8 } from 'bitloom'
  console.log('loading')
  setInterval(() => {}, 1000)
  export const Point = struct({ x: u8, y: u8 })
  export const Tiles = array(u8, { length: 'rest' })`

/** Tests of what only a real process shows. They install the package in `app`, without its optional peer. */
export function testCommand(unpacked: string, app: string) {
  const bin = join(app, 'node_modules/bitloom', manifest.bin.bitloom)
  const bitloom = (line: string, input: string | Uint8Array = '') =>
    spawnSync(process.execPath, [bin, ...line.split(' ')], { cwd: app, input, encoding: 'utf8' })
  const start = (line: string) => spawn(process.execPath, [bin, ...line.split(' ')], { cwd: app })
  const write = (name: string, content: string | Uint8Array) => writeFileSync(join(app, name), content)
  const isWindows = process.platform === 'win32'

  beforeAll(() => {
    installForCommand(unpacked, app)
    write('game.ts', SOURCE)
    write('tiles.bin', new Uint8Array(2 ** 21))
  })

  test("keeps a module's printing out of its output, and ends despite its timer", () => {
    expect(readFileSync(bin, 'utf8')).toMatch(/^#!\/usr\/bin\/env node\n/)
    expect(bitloom('encode game.ts#Point - -o /dev/stdout', '{"x": 65, "y": 66}')).toMatchObject({
      status: 0,
      stdout: 'AB',
      stderr: 'loading\n',
    })
  })

  test('says what to install for check', () => {
    expect(bitloom('check game.ts')).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/^loading\nerror: .*npm install --save-dev fast-check\n$/),
    })
  })

  test('does not pass when a module ends the process', () => {
    write('quits.cjs', 'process.exit(0)')
    expect(bitloom('check quits.cjs')).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/^error: .*\n$/),
    })
  })

  test.for([
    [
      'ts',
      'id: b.u16, speed: b.f32, alive: b.bool',
      { id: 7, speed: 1.5, alive: true },
      '7,0,0,0,192,63,1',
      3000,
    ],
    [
      'mjs',
      'id: b.u16, name: b.string(), alive: b.bool',
      { id: 7, name: 'é', alive: true },
      '7,0,2,195,169,1',
      5700,
    ],
  ] as const)(
    'compiles a .%s module of { %s } to a small standalone one',
    ([extension, fields, value, bytes, budget]) => {
      write(
        `player.${extension}`,
        `import * as b from 'bitloom'\nexport const Player = b.struct({ ${fields} })`,
      )
      expect(bitloom(`compile player.${extension} -o alone.mjs --standalone`)).toMatchObject({
        status: 0,
        stderr: '',
      })
      const output = readFileSync(join(app, 'alone.mjs'))
      expect(gzipSync(output).length).toBeLessThanOrEqual(budget)
      // A module at such a URL can import no package.
      const script = `const { Player } = await import('data:text/javascript;base64,${output.toString('base64')}')
      const bytes = Player.encode(${JSON.stringify(value)})
      console.log(JSON.stringify([bytes.join(), Player.decodeOrThrow(bytes)]))`
      const flags = ['--disallow-code-generation-from-strings', '--input-type=module']
      const { stdout } = spawnSync(process.execPath, flags, { input: script, encoding: 'utf8' })
      expect(JSON.parse(stdout)).toEqual([bytes, value])
    },
  )

  test('refuses a file past the limit on standard input, without reading it', () => {
    const file = openSync(join(app, 'tiles.bin'), 'r')
    const args = [bin, 'decode', 'gvas', '-', '--max-bytes', '1M']
    const { status, stderr } = spawnSync(process.execPath, args, { stdio: [file], encoding: 'utf8' })
    expect([status, stderr]).toEqual([1, expect.stringContaining('larger than the limit of 1 MiB')])
    // The two processes shared the position in the file.
    expect(readFileSync(file)).toHaveLength(2 ** 21)
    closeSync(file)
  })

  test('is quiet when its reader leaves', async () => {
    const child = start('decode game.ts#Tiles tiles.bin')
    child.stdout.once('data', () => child.stdout.destroy())
    const [[status], errors] = await Promise.all([once(child, 'close'), child.stderr.toArray()])
    expect([status, errors.join('')]).toEqual([0, 'loading\n'])
  })

  test.skipIf(isWindows)('leaves the old file, and no other, when it is interrupted', async () => {
    const folder = join(app, 'out')
    mkdirSync(folder)
    write('out/tiles.json', 'old')
    const child = start('decode game.ts#Tiles tiles.bin -o out/tiles.json')
    const watcher = watch(folder).once('change', () => child.kill('SIGINT'))
    const [, signal] = await once(child, 'close')
    watcher.close()
    expect(readdirSync(folder)).toEqual(['tiles.json'])
    // On a busy machine, the signal may come after the whole new file is in place.
    const text = readFileSync(join(folder, 'tiles.json'), 'utf8')
    if (text === 'old') expect(signal).toBe('SIGINT')
    else expect(JSON.parse(text)).toHaveLength(2 ** 21)
  })
}
