import { demand, fail } from '../../bits/fault.js'
import { varuint } from '../../codecs/integers.js'
import type { Codec } from '../../runtime/codec.js'
import { mapNode } from '../../runtime/kinds.js'
import { makeCodec, nodeOf } from '../../runtime/make.js'
import { noOptions } from '../../runtime/options.js'
import { checkObject } from '../../schema/codes.js'
import { extentOf } from '../../schema/measure.js'
import { reportMissing } from './missing.js'

const UNRESOLVED = /* @__PURE__ */ Symbol.for('bitloom.Unresolved')

/** A placeholder for an object whose id is not known yet. It encodes as the same id. */
export class Unresolved {
  // Keeps a game's object that has an `id` from passing for one in types.
  declare private readonly unresolved: never

  constructor(readonly id: number) {}

  /** @internal */
  get [UNRESOLVED](): true {
    return true
  }

  /** @internal Makes `instanceof` hold for one that another installed copy of the library made. */
  static [Symbol.hasInstance](value: unknown): boolean {
    if (this !== Unresolved) return Function.prototype[Symbol.hasInstance].call(this, value)
    return (value as Partial<Unresolved> | undefined)?.[UNRESOLVED] === true
  }
}

/**
 * An object that travels as its id, through the call's `references`. It costs the bits of `id`. An id that is not
 * known decodes as an {@link Unresolved}, and encoding an object that has none is `invalid_value`.
 *
 * @example const Aim = struct({ target: optional(reference<Actor>(u16)) })
 */
export function reference<T extends object>(id: Codec<number> = varuint): Codec<T | Unresolved> {
  noOptions('reference', arguments[1])
  const child = nodeOf(id, 'reference', 'the id')
  demand(
    child.kind !== 'grid' && child.kind !== 'half' && (child.kind !== 'float' || extentOf(child).exact),
    'reference',
    'ids cannot be rounded',
  )
  return makeCodec(
    mapNode('reference', child, {
      encode(target, { ambient: { references } }) {
        if (target instanceof Unresolved) return target.id
        const object = checkObject(target)
        if (!references?.idOf)
          fail('invalid_value', 'writing a reference needs the option references, with idOf')
        return references.idOf(object) ?? fail('invalid_value', 'the resolver has no id for this object')
      },
      decode(found, { ambient }) {
        const target = ambient.references?.resolve?.(found as number)
        if (target !== undefined && target !== null) return target
        reportMissing(ambient, found as number)
        return new Unresolved(found as number)
      },
    }),
  )
}
