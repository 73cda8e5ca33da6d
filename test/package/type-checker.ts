import { join, relative } from 'node:path'
import ts from 'typescript'
import { root } from '../docs/pages.js'

export function projectOptions(): ts.CompilerOptions {
  const { config } = ts.readConfigFile(join(root, 'tsconfig.json'), ts.sys.readFile)
  return ts.parseJsonConfigFileContent(config, ts.sys, root).options
}

/** A program of files that exist only in memory, by absolute path. What they import comes from the disk. */
export function programOf(files: Record<string, string>, options: ts.CompilerOptions) {
  const host = ts.createCompilerHost(options)
  host.readFile = (path) => files[path] ?? ts.sys.readFile(path)
  host.fileExists = (path) => path in files || ts.sys.fileExists(path)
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
