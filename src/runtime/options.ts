import { demand, demandOptions, listed, show } from '../bits/fault.js'

/** @internal Refuses a misspelt option, or a codec in place of the options. Either would give the default layout. */
export function knownOptions<O extends object>(
  options: O,
  caller: string,
  names: readonly (keyof O & string)[],
): O {
  if (isCodec(options))
    demand(false, caller, `expected an object of options ({ ${names.join(', ')} }), got a codec`)
  for (const name of Object.keys(demandOptions(options, caller))) {
    if (!names.includes(name as keyof O & string))
      demand(false, caller, `an option is ${listed(names)}, not ${show(name)}`)
  }
  return options
}

/** @internal */
export function isCodec(value: unknown): boolean {
  return typeof (value as { decodeOrThrow?: unknown } | undefined)?.decodeOrThrow === 'function'
}
