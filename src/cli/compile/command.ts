import { command } from '../command.js'
import { WrongCall } from '../failure.js'

export const compile = command({
  summary: 'Compile a module ahead of time, for hosts that forbid eval',
  operands: ['MODULE'],
  options: {
    output: { short: 'o', value: 'OUT.js', help: 'The module to write. Its declarations go beside it' },
    standalone: { help: 'Write codecs alone, in a module that imports nothing' },
    check: { help: 'Write nothing, and fail if the output is stale or missing' },
  },
  details: `Import the output in place of MODULE. It has the same exports, and its codecs, components
and protocols run at compiled speed under a Content Security Policy or on Cloudflare
Workers. It imports MODULE, and throws as it loads if a definition has changed since.

In a project that tsc builds, name the output OUT.ts.

With --standalone the output needs neither MODULE nor the library. It has the exported
codecs, each with encode, encodeInto, decode and decodeOrThrow. A codec that holds a
function of your own is refused.`,
  examples: [
    'bitloom compile src/net.ts -o src/net.compiled.js',
    'bitloom compile src/net.ts -o src/net.compiled.js --check',
    'bitloom compile src/net.ts -o public/net.js --standalone',
  ],
  async run([path], { output, standalone = false, check = false }, terminal) {
    if (output === undefined) throw new WrongCall('compile needs -o OUT.js (see bitloom compile --help)')
    const { checkFiles, compiledFiles, writeFiles } = await import('./files.js')
    const files = await compiledFiles(path, output, standalone, terminal)
    await (check ? checkFiles(files) : writeFiles(files, terminal))
  },
})
