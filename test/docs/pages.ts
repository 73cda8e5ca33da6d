import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'

export const root = fileURLToPath(new URL('../..', import.meta.url))

const inDocs = readdirSync(join(root, 'docs'), { recursive: true, encoding: 'utf8' })

/** Paths from the project's root. */
export const pages = ['README.md', ...inDocs.map((name) => `docs/${name}`)].filter(
  (page) => page.endsWith('.md') && existsSync(join(root, page)),
)

export const readPage = (page: string) => readFileSync(join(root, page), 'utf8')

/** Each line with what encloses it: a fence's info string, or `undefined` for prose. Fences become blank. */
function linesOf(markdown: string) {
  let open: { fence: string; info: string } | undefined
  return markdown.split('\n').map((text) => {
    const [, fence, info = ''] = /^\s*(`{3,})([^`]*)$/.exec(text) ?? []
    if (!fence || (open && fence.length < open.fence.length)) return { text, info: open?.info }
    open = open ? undefined : { fence, info: info.trim() }
    return { text: '', info: undefined }
  })
}

/** The `ts` blocks as one module, on the lines that they have in the page. */
export const codeOf = (markdown: string) =>
  linesOf(markdown)
    .map(({ text, info }) => (info === 'ts' || info === 'typescript' ? text : ''))
    .join('\n')

export const proseOf = (markdown: string) =>
  linesOf(markdown)
    .map(({ text, info }) => (info === undefined ? text : ''))
    .join('\n')

export function relativeLinks(markdown: string) {
  const prose = proseOf(markdown).replace(/`[^`\n]*`/g, '')
  const links = [...prose.matchAll(/\]\(([^)\s]+)[^)]*\)|^\[[^\]]+\]:\s*(\S+)/gm)]
  return links.map(([, inline, defined]) => (inline ?? defined)!).filter((link) => !/^[a-z]+:/.test(link))
}

export const pagesWithCode = pages.filter((page) => codeOf(readPage(page)).trim() !== '')
