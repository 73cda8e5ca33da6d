import type { Case, Median, Metrics } from './suite.js'

export interface Plan {
  readonly rounds: number
  /** A case runs when its name matches all of them. */
  readonly filters: readonly RegExp[]
  /** Makes one figure of a metric's rounds. */
  readonly summarize: (samples: readonly number[]) => number
}

export interface Outcome {
  readonly median: Median
  readonly failed: readonly string[]
}

/** Runs every case once a round, so that a busy spell on the machine falls on all of them alike. */
export async function runRounds(
  cases: readonly Case[],
  { rounds, filters, summarize }: Plan,
  measure: (caseName: string) => Promise<Metrics>,
): Promise<Outcome> {
  const samples = new Map<string, Metrics[]>(cases.map(({ name }) => [name, []]))
  if (samples.size < cases.length) throw new Error('Two cases share a name')
  const chosen = cases.filter(({ name }) => filters.every((filter) => filter.test(name)))
  if (chosen.length === 0) throw new Error('No case matches. --list shows their names')

  const failed: string[] = []
  for (let round = 1; round <= rounds; round++) {
    console.error(`Round ${round} of ${rounds}, ${chosen.length} cases`)
    for (const { name, deterministic } of chosen) {
      if (failed.includes(name) || (deterministic && round > 1)) continue
      try {
        samples.get(name)!.push(await measure(name))
      } catch (error) {
        console.error(`${name} failed. ${String(error)}`)
        failed.push(name)
        samples.set(name, [])
      }
    }
  }
  return { median: (caseName, metric) => summarize(samplesOf(samples, caseName, metric)), failed }
}

// A misspelt name throws, because NaN would silently drop its row from the report.
function samplesOf(samples: Map<string, Metrics[]>, caseName: string, metric: string): number[] {
  const rounds = samples.get(caseName)
  if (rounds === undefined) throw new Error(`The report asks for an unknown case, "${caseName}"`)
  if (rounds.some((metrics) => !(metric in metrics))) throw new Error(`${caseName} gives no "${metric}"`)
  return rounds.map((metrics) => metrics[metric]!)
}
