const repeat = (count: number, line: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => line(index)).join('\n')

const nest = (open: string, leaf: string, close: string) => open.repeat(12) + leaf + close.repeat(12)

/** The source of a module with schemas at which inference tends to give up. It has no errors. */
export const largeSchemas = `
import { array, bool, optional, string, struct, tagged, u8 } from 'bitloom'

export const Deep = ${nest('struct({ inner: ', 'u8', ' })')}
Deep.encode(${nest('{ inner: ', '1', ' }')})
// @ts-expect-error the leaf is wrong
Deep.encode(${nest('{ inner: ', "'1'", ' }')})
const built = ${nest('{ inner: ', "'1'", ' }')}
// @ts-expect-error also when the value is not a literal
Deep.encode(built)

export const Wide = struct({
  ${repeat(200, (index) => `field${index}: ${['u8', 'optional(string())', 'array(bool)'][index % 3]},`)}
})
const wide = Wide.decodeOrThrow(new Uint8Array())
export const last: string | undefined = wide.field199
// @ts-expect-error it may be absent
export const sure: string = wide.field199

export const Many = tagged('type', {
  ${repeat(100, (index) => `case${index}: struct({ value${index}: u8 }),`)}
})
const many = Many.decodeOrThrow(new Uint8Array())
export const narrowed: number = many.type === 'case99' ? many.value99 : 0
// @ts-expect-error the field belongs to another case
Many.encode({ type: 'case99', value98: 1 })
`
