import { dirname, join, relative } from 'node:path'
import ts from 'typescript'
import { root } from '../docs/pages.js'

export function projectOptions(): ts.CompilerOptions {
  const { config } = ts.readConfigFile(join(root, 'tsconfig.json'), ts.sys.readFile)
  return ts.parseJsonConfigFileContent(config, ts.sys, root).options
}

const standardLibrary = new Map<string, ts.SourceFile | undefined>()

/** A program of files that exist only in memory, by absolute path. What they import comes from the disk. */
export function programOf(
  files: Record<string, string>,
  options: ts.CompilerOptions,
  { docComments = false } = {},
) {
  const host = ts.createCompilerHost(options)
  host.readFile = (path) => files[path] ?? ts.sys.readFile(path)
  host.fileExists = (path) => path in files || ts.sys.fileExists(path)
  host.directoryExists = (path) =>
    Object.keys(files).some((file) => dirname(file) === path) || ts.sys.directoryExists(path)
  // Parsing is much of a small program's cost, and comments cannot cause a type error.
  if (!docComments) host.jsDocParsingMode = ts.JSDocParsingMode.ParseForTypeErrors
  const parse = host.getSourceFile
  host.getSourceFile = (path, ...rest) => {
    if (!path.startsWith(host.getDefaultLibLocation!())) return parse(path, ...rest)
    if (!standardLibrary.has(path)) standardLibrary.set(path, parse(path, ...rest))
    return standardLibrary.get(path)
  }
  return ts.createProgram(Object.keys(files), options, host)
}

/** The errors of one file, as `file:line: message`. */
export function errorsOf(program: ts.Program, path: string) {
  const file = program.getSourceFile(path)!
  return ts.getPreEmitDiagnostics(program, file).map(({ file, start = 0, messageText }) => {
    const line = file && file.getLineAndCharacterOfPosition(start).line + 1
    const place = file ? `${relative(root, file.fileName)}:${line}: ` : ''
    return place + ts.flattenDiagnosticMessageText(messageText, '\n')
  })
}
