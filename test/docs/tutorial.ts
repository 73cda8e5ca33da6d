// Follows a tutorial as its reader does. A fence's info string says what to do with the block:
//   ts file=NAME     write the file, in any language
//   diff file=NAME   change the file. Blank lines separate the changes
//   sh               run the commands. `sh fails` must fail, and `sh server` keeps running
//   text output      what the commands before it print. A line of `…` stands for any lines
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished } from 'vitest'

/** Carries out every block of `markdown` in `folder`. */
export async function follow(markdown: string, folder: string) {
  let printed = ''
  for (const [, info, body] of markdown.matchAll(/^```(.+)\n([^]*?)^```$/gm)) {
    const [, language, name] = /^(\w+) file=(\S+)$/.exec(info!) ?? []
    if (name) {
      const path = join(folder, name)
      writeFileSync(path, language === 'diff' ? patched(readFileSync(path, 'utf8'), body!) : body!)
    } else if (info === 'sh' || info === 'sh fails') printed = await runToEnd(body!, folder, info === 'sh')
    else if (info === 'sh server') printed = await startServer(body!, folder)
    else if (info === 'text output') expect(printed).toMatch(patternOf(body!))
    else throw new Error(`A tutorial cannot have a block of "${info}"`)
  }
}

function patched(text: string, diff: string) {
  for (const change of diff.trimEnd().split('\n\n')) {
    const without = (sign: string) =>
      change
        .split('\n')
        .flatMap((line) => (line.startsWith(sign) ? [] : [`${line.slice(1)}\n`]))
        .join('')
    const around = text.split(without('+'))
    expect(around, `one place for the change\n${change}`).toHaveLength(2)
    text = around.join(without('-'))
  }
  return text
}

function patternOf(output: string) {
  const escaped = output.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')
  return new RegExp(`^${escaped.replace(/^…\n/gm, '(?:.*\n)*')}$`)
}

/** The shell leads a process group, so that it can be stopped together with what it starts. */
function shell(commands: string, folder: string) {
  // A reader's shell lacks these. Those of `npm run` would point npm at this project, and `CI` changes `bitloom check`.
  const unwanted = /^(npm_(?!config_(registry|cache)$).*|CI|NODE_ENV|FORCE_COLOR)$/
  return spawn('sh', ['-ec', `exec 2>&1\n${commands}`], {
    cwd: folder,
    env: Object.fromEntries(Object.entries(process.env).filter(([name]) => !unwanted.test(name))),
    stdio: ['ignore', 'pipe', 'inherit'],
    detached: true,
  })
}

async function runToEnd(commands: string, folder: string, succeeds: boolean) {
  const child = shell(commands, folder)
  let printed = ''
  child.stdout.setEncoding('utf8').on('data', (text) => (printed += text))
  const [code] = await once(child, 'close')
  expect(code === 0, `${commands}${printed}`).toBe(succeeds)
  return printed
}

/** Gives the first thing that the server prints. It is stopped when the test ends. */
async function startServer(commands: string, folder: string) {
  const child = shell(commands, folder)
  onTestFinished(() => void (child.exitCode === null && process.kill(-child.pid!)))
  return String(await once(child.stdout, 'data'))
}
