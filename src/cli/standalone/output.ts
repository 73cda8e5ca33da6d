/**
 * When code needs something that it refers to: only `'later'`, from inside a function; `'now'`, as the module loads;
 * or to `'run'` as the module loads, so that all that it refers to is needed as well.
 */
export type Need = 'later' | 'now' | 'run'

/**
 * - `'value'`: an expression, which gets a name unless it is used only once.
 * - `'statement'`: code that declares its own name.
 * - `'last'`: the same, but it comes after all the others.
 */
export type Form = 'value' | 'statement' | 'last'

/** One definition in the output. */
export interface Unit {
  readonly id: number
  readonly hint: string
  readonly form: Form
  text: string
}

// A reference stays a marker until all is known. No source and no quoted string has a raw NUL.
const MARKER = /\0(later|now|run|own) (\d+)\0/g

export function refer({ id }: Unit, need: Need): string {
  return `\0${need} ${id}\0`
}

/** Collects the definitions of one module, and prints them in an order in which they can load. */
export class Output {
  private readonly units: Unit[] = []
  private readonly byKey = new Map<unknown, Unit>()
  private readonly waiting: (() => void)[] = []

  /** The one unit for `key`. `write` runs later, so that units can refer to each other in circles. */
  unit(key: unknown, hint: string, form: Form, write: (name: string) => string): Unit {
    const known = this.byKey.get(key)
    if (known) return known
    const unit: Unit = { id: this.units.length, hint, form, text: '' }
    this.units.push(unit)
    this.byKey.set(key, unit)
    this.waiting.push(() => (unit.text = write(`\0own ${unit.id}\0`)))
    return unit
  }

  has(key: unknown): boolean {
    return this.byKey.has(key)
  }

  /** Writes every unit that has been asked for, and those that they ask for. */
  settle(): void {
    for (const write of this.waiting) write()
    this.waiting.length = 0
  }

  /** The module, with `statements` in their order and each unit before the first that needs it. */
  print(statements: readonly string[]): string {
    this.settle()
    const inlined = this.usedOnce(statements)
    const expand = (text: string): string =>
      text.replace(MARKER, (marker, _, id: string) =>
        inlined.has(+id) ? expand(this.units[+id]!.text) : marker,
      )
    const texts = this.units.map(({ id, form, text }) =>
      inlined.has(id) ? '' : form === 'value' ? `const \0own ${id}\0 = ${expand(text)};` : expand(text),
    )
    return this.named(this.ordered(statements.map(expand), texts).join('\n'))
  }

  private usedOnce(statements: readonly string[]): Set<number> {
    const needs = this.units.map((): Need[] => [])
    for (const text of [...statements, ...this.units.map(({ text }) => text)])
      for (const { id, need } of referencesIn(text)) needs[id]!.push(need)
    const once = this.units.filter(({ id, form }) => form === 'value' && needs[id]!.join() === 'now')
    return new Set(once.map(({ id }) => id))
  }

  private ordered(statements: readonly string[], texts: readonly string[]): string[] {
    const lines: string[] = []
    const placed = new Set<number>()
    const reached = new Set<number>()
    const place = (id: number): void => {
      if (placed.has(id)) return
      placed.add(id)
      add(texts[id]!)
    }
    const placeAllOf = (id: number): void => {
      if (reached.has(id) || this.units[id]!.form === 'last') return
      reached.add(id)
      for (const reference of referencesIn(texts[id]!)) placeAllOf(reference.id)
      place(id)
    }
    const add = (text: string): void => {
      for (const { id, need } of referencesIn(text)) {
        if (need === 'run') placeAllOf(id)
        if (need !== 'later') place(id)
      }
      if (text) lines.push(text)
    }
    statements.forEach(add)
    for (const { id, form } of this.units) if (form !== 'last') place(id)
    for (const { id } of this.units) place(id)
    return lines
  }

  /** Every name starts with `$`, which keeps it apart from globals and from the local variables of copied code. */
  private named(text: string): string {
    const names = new Map<string, string>()
    const counts = new Map<string, number>()
    return text.replace(MARKER, (_, __, id: string) => {
      if (!names.has(id)) {
        const { hint } = this.units[+id]!
        const count = (counts.get(hint) ?? 0) + 1
        counts.set(hint, count)
        names.set(id, count === 1 ? `$${hint}` : `$${hint}$${count}`)
      }
      return names.get(id)!
    })
  }
}

function referencesIn(text: string): { id: number; need: Need }[] {
  return [...text.matchAll(MARKER)]
    .filter(([, need]) => need !== 'own')
    .map(([, need, id]) => ({ id: Number(id), need: need as Need }))
}
