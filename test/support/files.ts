import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'

const folder = process.env.BITLOOM_FILES

/** Whether the folder of real game files was given. Tests that need it are skipped otherwise. */
export const hasFiles = folder !== undefined

/** A real file, such as `wad/e1m1.wad`. */
export const realFile = (name: string) => new Uint8Array(readFileSync(join(folder!, name)))

/** The names of the real files of one kind, such as `gvas`. None without the folder. */
export const realFiles = (kind: string) =>
  hasFiles ? readdirSync(join(folder!, kind)).map((name) => `${kind}/${name}`) : []
