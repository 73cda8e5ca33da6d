import { mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { basename, dirname, join } from 'node:path'
import ts from 'typescript'
import { expect } from 'vitest'
import { codeOf, root } from './pages.js'

/** Executes a page's snippets, and asserts each line of the form `expression // => value`. Gives their exports. */
export async function runSnippets<Exports = unknown>(page: string, markdown: string) {
  const code = codeOf(markdown)
  const folder = mkdtempSync(join(tmpdir(), 'bitloom-docs-'))
  try {
    symlinkSync(join(root, 'node_modules'), join(folder, 'node_modules'), 'junction')
    const file = join(folder, `${basename(page)}.mts`)
    writeFileSync(file, instrument(page, code))
    const { checkedLines, ...exported } = (await import(/* @vite-ignore */ file)) as {
      checkedLines: Set<number>
    }
    const claimLines = code.split('\n').flatMap((line, index) => (line.includes('// =>') ? [index + 1] : []))
    const unchecked = claimLines.filter((line) => !checkedLines.has(line))
    expect(unchecked, `${page}: lines whose "// =>" never ran, or follows no expression`).toEqual([])
    return exported as Exports
  } finally {
    rmSync(folder, { recursive: true })
  }
}

/** Keeps every line where it is, so that a stack trace gives the line of the page. */
function instrument(page: string, code: string) {
  const source = ts.createSourceFile('page.ts', code, ts.ScriptTarget.Latest, true)
  let output = ''
  let copied = 0
  const replace = (start: number, end: number, text: string) => {
    output += code.slice(copied, start) + text
    copied = end
  }
  const visit = (node: ts.Node): void => {
    if (ts.isStringLiteral(node) && ts.isImportDeclaration(node.parent) && node.text.startsWith('.')) {
      return replace(node.getStart(), node.end, JSON.stringify(join(root, dirname(page), node.text)))
    }
    const claim = ts.isExpressionStatement(node) && /^;? *\/\/ =>(.*)/.exec(code.slice(node.expression.end))
    if (!claim) return ts.forEachChild(node, visit)
    const { end } = node.expression
    const line = source.getLineAndCharacterOfPosition(end).line + 1
    const expected = withoutComment(claim[1]!)
    replace(
      node.getStart(),
      end + claim[0].length,
      `__check(${line}, ${node.expression.getText()}, ${expected});`,
    )
  }
  visit(source)
  const prelude = [
    `import { expect as __expect } from 'vitest'`,
    'export const checkedLines = new Set()',
    `const __check = (line, actual, expected) => {
      __expect(actual, ${JSON.stringify(page)} + ':' + line).toEqual(expected); checkedLines.add(line) }`,
  ]
  return `${prelude.join('; ').replaceAll('\n', '')}; ${output}${code.slice(copied)}`
}

function withoutComment(expression: string) {
  const text = `_ = ${expression}`
  return text.slice(4, ts.createSourceFile('value.js', text, ts.ScriptTarget.Latest).statements.at(-1)!.end)
}
