import { buildOf, digestsOf, type ExportedDefinitions } from '../../compiled/manifest.js'
import { functionsFor } from './functions.js'

/** The output's language. TypeScript is for a project that `tsc` builds, and needs no declarations beside it. */
export type Language = 'javascript' | 'typescript'

const IDENTIFIER = /^[\p{ID_Start}$_][\p{ID_Continue}$]*$/u

/** These may name an export, but TypeScript cannot make an alias of them. */
const RESERVED =
  `break case catch class const continue debugger default delete do else enum export extends false finally
  for function if import in instanceof new null return super switch this throw true try typeof var void while
  with`.split(/\s+/)

/** A module that loads the printed functions, and exports all that `source` does. */
export function moduleText(exported: ExportedDefinitions, source: string, language: Language): string {
  const from = JSON.stringify(source)
  const functions = [...functionsFor([...exported.values()].flat())]
  // A bundler may skip a module that only passes exports on, so the definitions get bindings of this module's own.
  // TypeScript's alias keeps a type of the same name too.
  const names = [...exported.keys()]
  const bindings = names.map((name, index) =>
    language === 'typescript' && IDENTIFIER.test(name) && !RESERVED.includes(name)
      ? `import export${index} = source.${name}`
      : `const export${index} = source[${JSON.stringify(name)}]`,
  )
  return [
    ...(language === 'typescript' ? ['// @ts-nocheck'] : []),
    `import { useCompiled } from "bitloom/compiled/v1"`,
    `import * as source from ${from}`,
    '',
    'useCompiled(source, {',
    `source: ${from},`,
    `build: "${buildOf(exported)}",`,
    `exports: ${JSON.stringify(digestsOf(exported))},`,
    'functions: {',
    ...functions.map(([digest, text]) => `"${digest}": ${text},`),
    '}})',
    '',
    ...bindings,
    `export { ${names.map((name, index) => `export${index} as ${exportName(name)}`).join(', ')} }`,
    `export * from ${from}`,
    '',
  ].join('\n')
}

/** The exports are the source's own, so their types are too. Naming them keeps them visible if it has no types. */
export function declarationsText(exported: ExportedDefinitions, source: string): string {
  const from = JSON.stringify(source)
  return `export { ${[...exported.keys()].map(exportName).join(', ')} } from ${from}\nexport * from ${from}\n`
}

function exportName(name: string): string {
  return IDENTIFIER.test(name) ? name : JSON.stringify(name)
}
