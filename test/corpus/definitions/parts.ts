import * as b from 'bitloom'

// Small codecs that several groups of definitions wrap.

/** Its fields are wide enough to travel as differences, so a delta shows whether it went into the struct. */
export const Spot = b.struct({ x: b.u16, y: b.u16 })
export type Spot = b.Infer<typeof Spot>

/** Each step changes one field by a little. */
export const spots: Spot[] = [
  { x: 1000, y: 2000 },
  { x: 1003, y: 2000 },
  { x: 1003, y: 1990 },
]

/** A conversion of the user's that changes nothing, which the library cannot know. */
export const converted = <T>(codec: b.Codec<T>): b.Codec<T> =>
  codec.pipe(
    b.imap(
      (value: T) => value,
      (value: T) => value,
    ),
  )

export const refined = <T>(codec: b.Codec<T>): b.Codec<T> =>
  codec.pipe(b.refine((_: T) => true, 'is refused'))

/** One byte, with whatever the settings claim about it. */
export const customByte = (settings: Pick<b.CustomDefinition<number>, 'name' | 'minBits' | 'maxBits'> = {}) =>
  b.custom<number>({
    ...settings,
    write: (writer, value) => writer.writeBits(value, 8),
    read: (reader) => reader.readBits(8),
  })

export class Buoy {
  x = 0
  y = 0
}
export class Raft {
  x = 0
  y = 0
}
export const floaters = { buoy: b.instance(Buoy, Spot), raft: b.instance(Raft, Spot) }
