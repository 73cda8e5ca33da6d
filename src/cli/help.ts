import type { Command } from './command.js'
import { commands } from './commands.js'
import { DEFINITION_HELP } from './definition.js'

const HELP_ROW = ['-h, --help', 'Show this help'] as const

export function generalHelp(): string {
  const all = Object.entries(commands)
  return paragraphs(
    'Usage: bitloom COMMAND [options]',
    table(
      'Commands',
      all.map(([name, { operands, summary }]) => [[name, ...operands].join(' '), summary]),
    ),
    DEFINITION_HELP,
    table('Options', [
      [HELP_ROW[0], "Show this help, or after a command, that command's"],
      ['-v, --version', "Show bitloom's version"],
    ]),
    section(
      'Examples',
      all.map(([, { examples }]) => examples[0]!),
    ),
    'The exit code is 0 for success, 1 for bad data or a failed check, and 2 for a wrong call.',
  )
}

export function commandHelp(
  name: string,
  { operands, summary, details, options, examples }: Command,
): string {
  const rows = Object.entries(options).map(
    ([long, { short, value, help }]) =>
      [`${short ? `-${short},` : '   '} --${long}${value ? ` ${value}` : ''}`, help] as const,
  )
  return paragraphs(
    `Usage: bitloom ${name} ${operands.join(' ')} [options]`,
    `${summary}.`,
    details,
    table('Options', [...rows, HELP_ROW]),
    section('Examples', examples),
  )
}

function paragraphs(...texts: string[]): string {
  return `${texts.join('\n\n')}\n`
}

function section(title: string, lines: readonly string[]): string {
  return [`${title}:`, ...lines].join('\n  ')
}

function table(title: string, rows: readonly (readonly [string, string])[]): string {
  const width = Math.max(...rows.map(([left]) => left.length))
  return section(
    title,
    rows.map(([left, right]) => `${left.padEnd(width)}  ${right}`),
  )
}
