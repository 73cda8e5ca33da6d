import type { VarintNode } from '../node.js'
import { loop } from './flow.js'
import type { Input } from './input.js'
import { checkInteger } from './number.js'
import type { Output } from './output.js'

export function writeVarint(out: Output, { min, max, signed }: VarintNode, value: string): void {
  const { source } = out
  checkInteger(source, min, max, value)
  const magnitude = signed ? source.define('magnitude', `${value} < 0 ? -${value} - 1 : ${value}`) : value
  const first = signed ? `(${magnitude} & 63) << 1 | (${value} < 0 ? 1 : 0)` : `${value} & 127`
  const above = (number: string, bits: number): string =>
    `${number} < ${2 ** 31} ? ${number} >> ${bits} : Math.floor(${number} / ${2 ** bits})`
  const rest = source.variable('rest', above(magnitude, signed ? 6 : 7))
  out.put(`${first} | (${rest} > 0 ? 128 : 0)`, 8)
  loop(out, `while (${rest} > 0)`, () => {
    out.put(`${rest} & 127 | (${rest} > 127 ? 128 : 0)`, 8)
    source.add(`${rest} = ${above(rest, 7)}`)
  })
}

export function readVarint(input: Input, { min, max, signed }: VarintNode): string {
  const { source } = input
  const first = input.take(8)
  const byte = source.variable('byte', first)
  const magnitude = source.variable('magnitude', signed ? `(${first} & 127) >> 1` : `${first} & 127`)
  loop(input, `for (let weight = ${signed ? 64 : 128}; ${byte} > 127; weight *= 128)`, () => {
    source.add(`${byte} = ${input.take(8)}; ${magnitude} += (${byte} & 127) * weight`)
    source.failIf(`${byte} === 0 || weight > ${2 ** 53}`)
  })
  const value = signed ? source.define('int', `${first} & 1 ? -${magnitude} - 1 : ${magnitude}`) : magnitude
  source.failIf(`${value} < ${min} || ${value} > ${max}`)
  return value
}
