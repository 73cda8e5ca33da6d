import { check } from './check/command.js'
import type { Command } from './command.js'
import { compile } from './compile/command.js'
import { decode } from './decode.js'
import { encode } from './encode.js'
import { inspect } from './inspect.js'

/** By name, in the order of the help. */
export const commands: Readonly<Record<string, Command>> = {
  decode,
  encode,
  inspect,
  check,
  compile,
}
