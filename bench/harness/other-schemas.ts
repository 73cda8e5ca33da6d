const sampleOfKind = {
  u8: 200,
  u16: 50_000,
  u32: 70_000,
  f32: 1.5,
  bool: true,
  text: 'warm',
  list: [1, 2, 3],
}
const kinds = Object.keys(sampleOfKind) as FieldKind[]
const schemaCount = 20
const roundTrips = 100

/** `list` is an array of `u8`. */
export type FieldKind = keyof typeof sampleOfKind
export type Fields = readonly (readonly [name: string, kind: FieldKind])[]
export type RoundTrip = (value: Record<string, unknown>) => unknown

/**
 * Runs 20 unrelated records through a library. With a single schema, V8 specializes the library's shared
 * code to it and gives timings that no real program sees.
 */
export function warmOtherSchemas(define: (fields: Fields, index: number) => RoundTrip): void {
  for (let index = 0; index < schemaCount; index++) {
    const fields: Fields = Array.from({ length: 3 + (index % 5) }, (_, position) => [
      `field${index}x${position}`,
      kinds[(index + position * 3) % kinds.length]!,
    ])
    const roundTrip = define(fields, index)
    const value = Object.fromEntries(fields.map(([name, kind]) => [name, sampleOfKind[kind]]))
    for (let count = 0; count < roundTrips; count++) roundTrip(value)
  }
}

/** The fields as an object of one library's own types. */
export function fieldsAs<T>(fields: Fields, types: Record<FieldKind, T>): Record<string, T> {
  return Object.fromEntries(fields.map(([name, kind]) => [name, types[kind]]))
}
