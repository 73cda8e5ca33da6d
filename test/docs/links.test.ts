import { existsSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { pages, proseOf, readPage, relativeLinks, root } from './pages.js'

/** As GitHub makes them from headings. */
const anchorsOf = (page: string) =>
  [...proseOf(readPage(page)).matchAll(/^#+ (.*)$/gm)].map(([, heading]) =>
    heading!
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  )

function resolves(page: string, link: string) {
  const [path, anchor] = link.split('#')
  const target = path ? join(dirname(page), decodeURI(path)) : page
  if (!existsSync(join(root, target))) return false
  return !anchor || !target.endsWith('.md') || anchorsOf(target).includes(anchor)
}

describe('the relative links resolve', () => {
  for (const page of pages) {
    test(page, () =>
      expect(relativeLinks(readPage(page)).filter((link) => !resolves(page, link))).toEqual([]),
    )
  }
})
