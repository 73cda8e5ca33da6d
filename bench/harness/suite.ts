/**
 * What a suite is. To add one, export a `Suite` named `suite` from `bench/suites/<name>/index.ts`:
 *
 * ```ts
 * export const suite: Suite = {
 *   cases: [
 *     {
 *       name: 'save/decode',
 *       measure(effort) {
 *         warmBitloom()
 *         const files = saves.map((save) => Save.encode(save))
 *         assert.deepEqual(Save.decodeOrThrow(files[0]), saves[0])
 *         return { ns: nanosecondsPerCall(Save.decode, files, effort), bytes: files[0].length }
 *       },
 *     },
 *   ],
 *   report: (median) => ({
 *     tables: [{ title: 'Saves', columns: ['', 'ns'], rows: [['Decode', median('save/decode', 'ns')]] }],
 *     targets: [{ name: 'A save is small', measured: median('save/decode', 'bytes'), atMost: 900, unit: ' B' }],
 *   }),
 * }
 * ```
 *
 * Every process imports that file, so do the work, and import peers, inside `measure`.
 */
export interface Suite {
  readonly cases: readonly Case[]
  report(median: Median): Report
}

export interface Case {
  /** Unique in its suite. Filters match it, so name it like a path: `entities/packed/decode`. */
  readonly name: string
  /** Set when the figures never vary, as with sizes, so that one round is enough. */
  readonly deterministic?: boolean
  /** Runs in a fresh process with `gc()` exposed, once a round. Throw when a result is wrong. */
  measure(effort: Effort): Metrics | Promise<Metrics>
}

export type Metrics = Readonly<Record<string, number>>

export interface Effort {
  readonly quick: boolean
  readonly warmUpMs: number
  readonly measureMs: number
}

/**
 * A metric's median over the rounds. It is NaN for a case that was filtered out or failed. NaN spreads
 * through arithmetic, and the report leaves out what was not measured, so suites need no checks for it.
 */
export type Median = (caseName: string, metric: string) => number

export interface Report {
  readonly tables: readonly Table[]
  readonly targets: readonly Target[]
}

export interface Table {
  readonly title: string
  readonly columns: readonly string[]
  /** Strings are labels and numbers are measurements. */
  readonly rows: readonly (readonly (string | number)[])[]
}

export type Target = {
  readonly name: string
  readonly measured: number
  /** Follows the number; `×` by default. */
  readonly unit?: string
} & ({ readonly atMost: number } | { readonly atLeast: number })
