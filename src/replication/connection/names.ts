import { demand, show } from '../../bits/fault.js'

/** Finds a component or a message by name. Refuses any other name, naming the function. */
export function named<T extends { readonly name: string }>(
  all: readonly T[],
  name: string,
  noun: string,
  caller: string,
): T {
  const found = all.find((each) => each.name === name)
  if (!found) demand(false, caller, `the protocol has no ${noun} named ${show(name)}`)
  return found
}
