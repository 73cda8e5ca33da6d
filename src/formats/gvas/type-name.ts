import { refuse } from '../checks.js'

/** A type with its parameters. As text, it is such as `MapProperty(StrProperty,StructProperty(Vector))`. */
export interface TypeName {
  readonly name: string
  readonly parameters: readonly TypeName[]
}

/** Stands for a struct or an enum that the file does not name. `?12` is a binary struct of 12 bytes. */
export const UNNAMED = '?'

/** The engine's own types nest about five deep. */
export const MAX_TYPE_DEPTH = 16

export function refuseDepth(): never {
  return refuse('limit_exceeded', `the type nests more than ${MAX_TYPE_DEPTH} deep`)
}

function printType({ name, parameters }: TypeName): string {
  return withParameters(escapeName(name), printParameters(parameters))
}

export function printParameters(parameters: readonly TypeName[]): string | undefined {
  return parameters.length > 0 ? parameters.map(printType).join(',') : undefined
}

export function withParameters(name: string, parameters: string | undefined): string {
  return parameters === undefined ? name : `${name}(${parameters})`
}

const SPECIAL = ['\\', '(', ')', ',']

/** A name may hold a path, and a path may hold brackets. */
export function escapeName(name: string): string {
  for (const char of SPECIAL) if (name.includes(char)) name = name.replaceAll(char, `\\${char}`)
  return name
}

export function parseParameters(text: string | undefined): TypeName[] {
  if (text === undefined) return []
  let at = 0
  const malformed = (): never =>
    refuse('invalid_value', `the parameters ${quote(text)} are malformed at index ${at}`)
  const parseList = (depth: number): TypeName[] => {
    if (depth > MAX_TYPE_DEPTH) refuseDepth()
    const types: TypeName[] = []
    do {
      let name = ''
      for (; at < text.length && !'(),'.includes(text[at]!); at++)
        name += text[at] === '\\' ? (text[++at] ?? malformed()) : text[at]
      const parameters = skip('(') ? parseList(depth + 1) : []
      if (parameters.length > 0 && !skip(')')) malformed()
      types.push({ name, parameters })
    } while (skip(','))
    return types
  }
  const skip = (char: string): boolean => text[at] === char && ++at > 0
  const types = parseList(1)
  return at === text.length ? types : malformed()
}

/** A name from the input, made safe for a message. */
export function quote(name: string): string {
  return JSON.stringify(name.length > 64 ? `${name.slice(0, 64)}…` : name)
}

/** The known name that differs from this one in a single character, as damage would leave it. */
export function lookalike(name: string, known: Iterable<string>): string | undefined {
  for (const other of known)
    if (other.length === name.length && [...other].filter((char, at) => char !== name[at]).length === 1)
      return other
  return undefined
}

/** A Blueprint struct's field is stored as `Name_12_` and a GUID in 32 digits. This gives `Name`. */
export function displayName(name: string): string {
  const parts = name.split('_')
  return parts.length > 2 && parts.at(-1)!.length === 32 ? parts.slice(0, -2).join('_') : name
}
