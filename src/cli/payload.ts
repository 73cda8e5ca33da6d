import type { CodecIssue } from '../bits/issue.js'
import { MAX_BYTES, type CodecOptions } from '../bits/options.js'
import type { Given, Options } from './command.js'
import { Failure, WrongCall } from './failure.js'
import { readInput, type Input } from './input.js'
import { parseSize } from './sizes.js'
import type { Terminal } from './terminal.js'

/** The options of the commands that read or write a payload. */
export const PAYLOAD_OPTIONS = {
  'payload-version': { value: 'N', help: 'The version of the layout, for a codec that has several' },
  'max-bytes': { value: 'SIZE', help: 'The largest file, such as 500M. Default: 256M, and 1G for JSON' },
  'max-items': { value: 'N', help: 'The most items in one list. Default: 67108864' },
  'max-depth': { value: 'N', help: 'How deep a recursive codec may nest. Default: 1000, and 100 for gvas' },
} as const satisfies Options

/** What was not given is left out, so that the codec's own options hold. */
export function codecOptionsOf(given: Given<typeof PAYLOAD_OPTIONS>): CodecOptions {
  const size = given['max-bytes']
  const maxBytes = size === undefined ? undefined : parseSize(size)
  if (size !== undefined && maxBytes === undefined)
    throw new WrongCall(`--max-bytes takes a size such as 4096, 500M or 2G, not ${size}`)
  const options = {
    version: integerOption(given, 'payload-version'),
    maxBytes,
    maxItems: integerOption(given, 'max-items'),
    maxDepth: integerOption(given, 'max-depth'),
  }
  return Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined))
}

export function integerOption<Name extends string>(
  given: { readonly [_ in Name]?: string },
  name: Name,
  least = 0,
): number | undefined {
  const text = given[name]
  if (text === undefined) return undefined
  if (/^-?\d{1,15}$/.test(text) && Number(text) >= least) return Number(text)
  throw new WrongCall(`--${name} takes a whole number of at least ${least}, not ${text}`)
}

export function readPayload(path: string, options: CodecOptions, terminal: Terminal): Promise<Input> {
  return readInput(path, options.maxBytes ?? MAX_BYTES, terminal)
}

/** Says where in a file decoding stopped, and why. */
export function decodingFailure({ name, bytes }: Input, issue: CodecIssue): Failure {
  if (bytes.length === 0) return new Failure(`${name} is empty`)
  const bit = issue.bitOffset % 8
  const place = `byte ${Math.floor(issue.bitOffset / 8)}${bit > 0 ? `, bit ${bit}` : ''}`
  return new Failure(`${name}: ${place}: ${withOptionNames(issue)}`)
}

/** An issue's message, with the command's options in place of the library's. */
export function withOptionNames({ code, message }: CodecIssue): string {
  if (code === 'unknown_version' && message.includes('a version is needed'))
    return `${message} (see --payload-version)`
  return message.replace(
    /\(max(Bytes|Items|Depth)\)$/,
    (_, limit: string) => `(--max-${limit.toLowerCase()} raises the limit)`,
  )
}
