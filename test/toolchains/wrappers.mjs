import assert from 'node:assert/strict'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { entryPoints, rootPackage } from './project.mjs'

/** The compiler that builds bitloom. */
export const ts = createRequire(import.meta.url)(rootPackage('typescript'))

// Inference carries a function's type parameters through these, and the results have no name of their own.
// So a declaration of one has to spell out its parameters, its result, or each member of its result.
const helpers = `
declare function wrap<A extends unknown[], R>(f: (...parameters: A) => R): (...parameters: A) => R
declare function members<T>(value: T): { [K in keyof T]: T[K] }
declare function wrapMembers<A extends unknown[], R>(f: (...parameters: A) => R): (...parameters: A) => [{ [K in keyof R]: R[K] }]`

function wrappersOf(name, { flags, declarations: [declaration] }) {
  if (flags & ts.SymbolFlags.Function)
    return [
      `export const ${name}_ = wrap(entry.${name})`,
      `export const ${name}_members = wrapMembers(entry.${name})`,
    ]
  if (flags & ts.SymbolFlags.Variable)
    return [`export const ${name}_ = [entry.${name}, members(entry.${name})] as const`]
  const required = declaration.typeParameters?.filter((parameter) => !parameter.default) ?? []
  const type = `entry.${name}${required.length > 0 ? `<${required.map(() => 'never')}>` : ''}`
  return [`export const ${name}_ = (value: ${type}) => members(value)`]
}

/** For each entry point of the package in `app`, a module that imports only it and exports wrappers of all it has. */
export function wrapperModules(app) {
  const options = {
    module: ts.ModuleKind.ESNext,
    moduleResolution: ts.ModuleResolutionKind.Bundler,
    noLib: true,
    types: [],
  }
  const paths = entryPoints.map(
    (entry) =>
      ts.resolveModuleName(entry, join(app, 'index.ts'), options, ts.sys).resolvedModule.resolvedFileName,
  )
  const program = ts.createProgram(paths, options)
  const checker = program.getTypeChecker()
  const modules = entryPoints.map((entry, index) => {
    const exported = checker.getExportsOfModule(
      checker.getSymbolAtLocation(program.getSourceFile(paths[index])),
    )
    const wrappers = exported.flatMap((symbol) =>
      wrappersOf(
        symbol.name,
        symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol,
      ),
    )
    return [entry, [`import * as entry from '${entry}'`, helpers, ...wrappers].join('\n')]
  })
  return Object.fromEntries(modules)
}

/** A user's declarations may name bitloom's types only by its entry points. */
export function assertPortable(declarations) {
  const named = [...declarations.matchAll(/import\("([^"]*)"/g)].map(([, path]) => path)
  const strays = named.filter(
    (path) => !entryPoints.includes(path) && !/^(fp-ts|io-ts|fast-check)(\/|$)/.test(path),
  )
  assert.deepEqual([...new Set(strays)], [])
}
