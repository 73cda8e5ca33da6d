import { demand, demandOptions, listed, show } from '../bits/fault.js'
import type { CodecOptions } from '../bits/options.js'
import type { Node } from '../schema/node.js'
import { PART_KEYS } from '../schema/parts.js'
import type { BitReaderOptions } from './bit-reader.js'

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

/**
 * @internal Refuses options in `extra`, the argument after a function's last. Anything else may be there, such as
 * the index that `map` passes.
 */
export function noOptions(caller: string, extra: unknown): void {
  if (typeof extra === 'object')
    for (const name in extra) demand(false, caller, `takes no options, got ${name}`)
}

/** @internal Refuses a setting such as `'no'`, which would count as `true`. */
export function demandType(caller: string, name: string, value: unknown, type: 'boolean' | 'string'): void {
  if (typeof value !== type) demand(false, caller, `${name} must be a ${type}, got ${show(value)}`)
}

/**
 * @internal Only `BitReader` and `BitWriter` take `endian`. A call may be given the same options object, unless
 * ignoring `endian` would change its bytes.
 */
export function checkEndian<O extends CodecOptions | undefined>(node: Node, options: O): O {
  if ((options as BitReaderOptions | undefined)?.endian === 'big' && inheritsByteOrder(node))
    demand(false, 'endian', 'a call has no such option: wrap the codec in bigEndian')
  return options
}

/** @internal For a function whose results are the same in either byte order. */
export function withoutEndian<O extends CodecOptions>(options: O): O {
  return (options as BitReaderOptions | undefined)?.endian ? { ...options, endian: undefined } : options
}

const inheriting = /* @__PURE__ */ new WeakMap<object, boolean>()

/** Whether any part follows the ambient byte order. What a function chooses, as in `bind`, is assumed not to. */
function inheritsByteOrder(part: unknown): boolean {
  if (typeof part !== 'object' || !part) return false
  if (!inheriting.has(part)) {
    const data = part as Record<string, unknown>
    const inner = Array.isArray(part) ? part : PART_KEYS.map((key) => data[key])
    const setsOrder = data.frame === 'byteOrder' || data.frame === 'msbFirst'
    inheriting.set(part, data.order === 'inherit' || (!setsOrder && inner.some(inheritsByteOrder)))
  }
  return inheriting.get(part)!
}

/** @internal */
export function isCodec(value: unknown): boolean {
  return typeof (value as { decodeOrThrow?: unknown } | undefined)?.decodeOrThrow === 'function'
}
