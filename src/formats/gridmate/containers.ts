import { array, imap, mapOf, refine, setOf, string, tuple, type Codec } from '../../index.js'
import { demand, refuse, wrongType } from '../checks.js'
import type { Ordered, Scalars } from './scalars.js'

/**
 * A count is 16 bits, and 65,535 or more is `limit_exceeded`. Items that state no byte order of their own take
 * the container's.
 */
export interface Containers {
  /** UTF-8, counted in bytes. */
  readonly string: Codec<string>
  readonly vector: <T>(item: Codec<T>) => Codec<T[]>
  /** The same bytes as `vector`. */
  readonly list: <T>(item: Codec<T>) => Codec<T[]>
  /** A repeated item is `duplicate_key`. */
  readonly set: <T>(item: Codec<T>) => Codec<Set<T>>
  /** Each key, then its value. A repeated key is `duplicate_key`. */
  readonly map: <K, V>(key: Codec<K>, value: Codec<V>) => Codec<Map<K, V>>
  readonly pair: <A, B>(first: Codec<A>, second: Codec<B>) => Codec<[A, B]>
  /** `length` booleans, in 32-bit words from the lowest. A spare bit that is set is `invalid_value`. */
  readonly bitSet: (length: number) => Codec<boolean[]>
}

export function containers(ordered: Ordered, { u16, u32 }: Scalars): Containers {
  const counted = { length: u16, maxLength: 0xfffe }
  const vector = <T>(item: Codec<T>): Codec<T[]> => ordered(array(item, counted))
  return {
    string: string(counted),
    vector,
    list: vector,
    set: (item) => ordered(setOf(item, counted)),
    map: (key, value) => ordered(mapOf(key, value, counted)),
    pair: (first, second) => ordered(tuple([first, second])),
    bitSet: (length) => bitSet(length, u32),
  }
}

function bitSet(length: number, word: Codec<number>): Codec<boolean[]> {
  demand(
    Number.isSafeInteger(length) && length >= 0,
    'bitSet',
    `the length must be a whole number, got ${length}`,
  )
  const wordCount = Math.ceil(length / 32)
  const toWords = (flags: boolean[]): number[] => {
    if (!Array.isArray(flags)) wrongType('an array', flags)
    if (flags.length !== length) refuse('wrong_length', `expected ${length} items, got ${flags.length}`)
    const words = new Uint32Array(wordCount)
    for (const [index, flag] of flags.entries()) {
      if (typeof flag !== 'boolean') wrongType(`a boolean at index ${index}`, flag)
      if (flag) words[index >>> 5]! |= 1 << index
    }
    return Array.from(words)
  }
  return array(word, { length: wordCount }).pipe(
    refine(
      (words) => length % 32 === 0 || words.at(-1)! >>> length === 0,
      'a bit past the end of the set is set',
    ),
    imap(
      (words) => Array.from({ length }, (_, index) => ((words[index >>> 5]! >>> index) & 1) === 1),
      toWords,
    ),
  )
}
