import { parseArgs } from 'node:util'
import { WrongCall } from './failure.js'
import type { Terminal } from './terminal.js'

export interface Option {
  readonly short?: string
  /** What the help calls its value, such as `OUT`. Without one, the option is a switch. */
  readonly value?: string
  readonly help: string
}

export type Options = Readonly<Record<string, Option>>

/** The options that a call gave, by their long names. */
export type Given<O extends Options> = {
  readonly [Name in keyof O]?: O[Name] extends { readonly value: string } ? string : true
}

/** A subcommand. Its help and the parsing of its arguments both come from this. */
export interface Command<
  Operands extends readonly string[] = readonly string[],
  O extends Options = Options,
> {
  readonly summary: string
  /** The names of the arguments that are not options. All are required. */
  readonly operands: Operands
  readonly options: O
  /** Paragraphs for the command's own help. */
  readonly details: string
  /** Whole command lines. The first is also in the general help. */
  readonly examples: readonly string[]
  /** Fails by throwing a `Failure` or a `WrongCall`. */
  run(
    operands: { readonly [I in keyof Operands]: string },
    options: Given<O>,
    terminal: Terminal,
  ): Promise<void>
}

/** Gives `run` the types of the operands and options. */
export function command<const Operands extends readonly string[], const O extends Options>(
  definition: Command<Operands, O>,
): Command {
  return definition as unknown as Command
}

export interface Call {
  readonly operands: readonly string[]
  readonly options: Given<Options>
}

/** Checks the arguments after a command's name. `'help'` means that they ask for its help. */
export function parseCall(
  name: string,
  { operands, options }: Command,
  args: readonly string[],
): Call | 'help' {
  const config = Object.entries(options).map(([long, { short, value }]) => [
    long,
    { type: value ? 'string' : 'boolean', ...(short && { short }) },
  ])
  // The messages of strict parsing run to several lines, so the tokens are checked here.
  const { tokens, values, positionals } = parseArgs({
    args: [...args],
    options: Object.fromEntries(config),
    strict: false,
    tokens: true,
  })
  const given = tokens.filter((token) => token.kind === 'option')
  if (given.some(({ rawName }) => rawName === '--help' || rawName === '-h')) return 'help'

  const wrong = (problem: string): WrongCall => new WrongCall(`${problem} (see bitloom ${name} --help)`)
  const seen = new Set<string>()
  for (const { name: long, rawName, value, inlineValue } of given) {
    if (!Object.hasOwn(options, long)) {
      const meant = Object.keys(options).find((each) => long.length > 2 && each.includes(long))
      throw wrong(`${name} has no option ${rawName}${meant ? `: did you mean --${meant}?` : ''}`)
    }
    const expected = options[long]!.value
    const lacksValue = !value || (!inlineValue && /^-\D/.test(value))
    if (expected && lacksValue) throw wrong(`${rawName} needs a value, as in ${rawName} ${expected}`)
    if (!expected && value !== undefined) throw wrong(`${rawName} takes no value`)
    if (seen.has(long)) throw wrong(`${rawName} is given twice`)
    seen.add(long)
  }
  if (positionals.length < operands.length)
    throw wrong(`${name} needs ${operands.slice(positionals.length).join(' and ')}`)
  if (positionals.length > operands.length)
    throw wrong(`${name} takes ${operands.join(' and ')}, but also got ${positionals[operands.length]}`)
  return { operands: positionals, options: values as Given<Options> }
}
