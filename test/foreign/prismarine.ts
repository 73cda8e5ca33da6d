import { execFileSync } from 'node:child_process'
import { createRequire } from 'node:module'
import { deserialize } from 'node:v8'

const script = `
  const [, library, format] = process.argv
  const nbt = require(library)
  const root = nbt.parseUncompressed(fs.readFileSync(0), format)
  process.stdout.write(v8.serialize({ tags: root.value, plain: nbt.simplify(root), written: nbt.writeUncompressed(root, format) }))`

/**
 * What prismarine-nbt makes of a file: the root's tags, their values alone, and the file as it would write it.
 * It runs in a process of its own, because it generates code, which the interpreter's tests forbid.
 */
export function byPrismarine(file: Uint8Array, format = 'big') {
  const library = createRequire(import.meta.url).resolve('prismarine-nbt')
  const result = execFileSync(process.execPath, ['-e', script, library, format], {
    input: file,
    maxBuffer: 1e8,
  })
  return deserialize(result) as { tags: object; plain: Record<string, object>; written: Uint8Array }
}
