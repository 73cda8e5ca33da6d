import type { AnyCodec, Codec } from '../../index.js'
import type { SaveContent } from './values.js'

/** Settings for `gvas`. */
export interface GvasOptions<Body = SaveContent> {
  /**
   * Wraps all that follows the class name, for a game that puts a header of its own there. It must be pure, and is
   * called once for each version of the format that is met.
   */
  readonly body?: ((content: Codec<SaveContent>) => Codec<Body>) | undefined
  /**
   * The game's structs that have a binary layout, by name without the `F`. `'opaque'` keeps a property that holds
   * the struct as bytes. These take the place of the engine's structs of the same name.
   */
  readonly structs?: Readonly<Record<string, AnyCodec | 'opaque'>> | undefined
  /**
   * The structs in maps and sets before engine 5.4, by the property's name. A set has only a `key`. Before engine
   * 4.15, give other types too, such as `IntProperty`. Default: they are worked out from the bytes.
   */
  readonly maps?:
    | Readonly<Record<string, { readonly key?: string | undefined; readonly value?: string | undefined }>>
    | undefined
}

/** A game's native structs, by name. */
export type GameStructs = NonNullable<GvasOptions['structs']>

/** What a game's maps and sets hold, by the property's name. */
export type MapHints = NonNullable<GvasOptions['maps']>
