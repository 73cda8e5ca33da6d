import { existsSync } from 'node:fs'
import { show } from '../bits/fault.js'
import type { CodecOptions } from '../bits/options.js'
import type { Codec } from '../runtime/codec.js'
import { nodeOf } from '../runtime/make.js'
import { isCodec } from '../runtime/options.js'
import { causeOf, WrongCall } from './failure.js'
import { loadModule } from './module.js'

export const DEFINITION_HELP = `A DEFINITION is gvas, for Unreal Engine saves, or MODULE#Export, for a codec that a
JavaScript or TypeScript module exports. A module with one codec needs no #Export.
A FILE of - is standard input.`

/** What a `DEFINITION` names: one codec, or for `gvas` the one of several that suits the input. */
export interface Definition {
  forFile(file: Buffer, options: CodecOptions): Codec<unknown>
  forJson(json: unknown): Codec<unknown>
}

export async function loadDefinition(definition: string): Promise<Definition> {
  if (definition === 'gvas') return (await import('./unreal-saves.js')).unrealSaves
  // A folder's name may have a # in it too.
  const [, path = definition, name] = /^(.+)#([^#/\\]*)$/.exec(definition) ?? []
  if (!/[./\\]/.test(path) && !existsSync(path))
    throw new WrongCall(`${definition} is not a definition: give gvas, or a module as in save.ts#Save`)
  const { exports } = await loadModule(path)
  const codec = exports[chooseExport(path, exports, name)] as Codec<unknown>
  try {
    nodeOf(codec, definition)
  } catch (thrown) {
    throw new WrongCall(causeOf(thrown))
  }
  return { forFile: () => codec, forJson: () => codec }
}

function chooseExport(
  path: string,
  exports: Readonly<Record<string, unknown>>,
  name: string | undefined,
): string {
  const codecs = Object.keys(exports).filter((key) => isCodec(exports[key]))
  const choices = codecs.length > 0 ? `its codecs are ${codecs.join(', ')}` : 'it exports no codec'
  if (!name) {
    if (codecs.includes('default')) return 'default'
    if (codecs.length === 1) return codecs[0]!
    throw new WrongCall(
      `${path}: ${codecs[0] ? `name an export, as in ${path}#${codecs[0]}: ` : ''}${choices}`,
    )
  }
  if (codecs.includes(name)) return name
  if (!Object.hasOwn(exports, name)) throw new WrongCall(`${path} has no export ${name}: ${choices}`)
  throw new WrongCall(`${path}#${name} is ${show(exports[name])}, not a codec: ${choices}`)
}
