import * as core from 'bitloom'
import * as interop from 'bitloom/fp-ts'
import * as replication from 'bitloom/replication'
import fc from 'fast-check'

/** A value, with the source text that builds it. A failing test prints the text, ready to paste. */
export class Term<T = core.Codec<unknown>> {
  constructor(
    readonly text: string,
    readonly value: T,
  ) {}

  [fc.toStringMethod]() {
    return this.text
  }
}

const library: Record<string, unknown> = { ...core, ...replication, ...interop }

/** An export that is a codec already, such as `u8`. */
export const named = (name: string) => new Term(name, library[name] as core.Codec<unknown>)

/** A call of an export. Terms may sit anywhere in the arguments. */
export function call(name: string, ...parameters: unknown[]): Term {
  const build = library[name] as (...parameters: unknown[]) => core.Codec<unknown>
  return new Term(`${name}(${parameters.map(textOf).join(', ')})`, build(...parameters.map(valueOf)))
}

export function piped(base: Term, operator: string, ...parameters: unknown[]): Term {
  const { text, value } = call(operator, ...parameters)
  return new Term(`${base.text}.pipe(${text})`, base.value.pipe(value as never))
}

/** Data that is passed on as it is. */
export const data = (value: unknown) => new Term(fc.stringify(value), value)

/** A callback that builds a term from its argument. Its text shows the result for `example`. */
export function callback<A>(parameter: string, example: A, body: (argument: A) => Term) {
  return new Term(`(${parameter}) => ${body(example).text}`, (argument: A) => body(argument).value)
}

function valueOf(part: unknown): unknown {
  if (part instanceof Term) return part.value
  if (Array.isArray(part)) return part.map(valueOf)
  if (typeof part !== 'object' || part === null) return part
  return Object.fromEntries(Object.entries(part).map(([key, item]) => [key, valueOf(item)]))
}

function textOf(part: unknown): string {
  if (part instanceof Term) return part.text
  if (typeof part === 'function') return String(part)
  if (Array.isArray(part)) return `[${part.map(textOf).join(', ')}]`
  if (typeof part !== 'object' || part === null) return fc.stringify(part)
  const entries = Object.entries(part).filter(([, item]) => item !== undefined)
  return `{ ${entries.map(([key, item]) => `${JSON.stringify(key)}: ${textOf(item)}`).join(', ')} }`
}

/** Terms built from random parts, less those that the library refuses as definitions. */
export function defined<Parts extends unknown[]>(
  parts: { [I in keyof Parts]: fc.Arbitrary<Parts[I]> },
  build: (...parts: Parts) => Term | undefined,
): fc.Arbitrary<Term> {
  return fc
    .tuple<Parts>(...parts)
    .map((chosen) => {
      try {
        return build(...chosen)
      } catch (thrown) {
        const refuser = thrown instanceof TypeError && /^(\w+): /.exec(thrown.message)?.[1]
        if (!refuser || !(refuser in library || refuser === 'migrate')) throw thrown
      }
    })
    .filter((term) => term !== undefined)
}
