import type { MapNode } from '../node.js'
import type { Input } from './input.js'
import type { Output } from './output.js'

export function writeMap(out: Output, { child, encode }: MapNode, value: string): void {
  out.emit(child, out.source.define('inner', `${out.source.constant(encode)}(${value}, cursor)`))
}

export function readMap(input: Input, { child, decode }: MapNode): string {
  return input.source.define('outer', `${input.source.constant(decode)}(${input.emit(child)}, cursor)`)
}
