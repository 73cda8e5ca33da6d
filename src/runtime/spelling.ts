import { demand, show } from '../bits/fault.js'

const CALL_OPTIONS = ['version', 'maxDepth', 'maxItems', 'maxEmptyItems', 'maxBytes', 'references']

/** A shorter name is often one letter away from another word, as `seed` is from `speed`. */
const MIN_DISTINCT_LETTERS = 8

/**
 * @internal For options that a program may share between functions, so that unknown keys have to pass. Refuses
 * only a key that is nearly one of `names`, when that one is missing.
 */
export function checkSpelling<O>(options: O, caller: string, names: readonly string[]): O {
  if (typeof options !== 'object' || options === null) return options
  for (const key of Object.keys(options)) {
    if (names.includes(key) || options[key as keyof O] === undefined) continue
    const meant = names.find((name) => !(name in options) && isSlip(lettersOf(key), lettersOf(name)))
    if (meant) demand(false, caller, `there is no option ${show(key)}: did you mean ${show(meant)}?`)
  }
  return options
}

/** @internal The same for `CodecOptions` that are extended by `names`. */
export function checkCallSpelling<O>(options: O, caller: string, ...names: string[]): O {
  return checkSpelling(options, caller, [...CALL_OPTIONS, ...names])
}

function lettersOf(name: string): string {
  return name.toLowerCase().replace(/[-_]/g, '')
}

/**
 * Whether `given` looks like a typo for `name`: the same letters, two of them swapped, or in a long name one letter too
 * many, too few or wrong.
 */
function isSlip(given: string, name: string): boolean {
  if (given === name) return true
  let at = 0
  while (given[at] === name[at]) at++
  const [rest, expected] = [given.slice(at), name.slice(at)]
  if (rest === expected.charAt(1) + expected.charAt(0) + expected.slice(2)) return true
  if (name.length < MIN_DISTINCT_LETTERS) return false
  return rest.slice(1) === expected || rest === expected.slice(1) || rest.slice(1) === expected.slice(1)
}
