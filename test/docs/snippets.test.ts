import { describe, expect, test } from 'vitest'
import { pagesWithCode, readPage } from './pages.js'
import { runSnippets } from './run-snippets.js'

describe('the snippets run', () => {
  for (const page of pagesWithCode) test(page, () => runSnippets(page, readPage(page)))
})

describe('the runner', () => {
  const run = (...blocks: string[]) =>
    runSnippets('docs/sample.md', blocks.map((block) => `Prose.\n\`\`\`${block}\n\`\`\`\n`).join(''))

  test('joins the blocks, skips sketches and takes an expression of several lines', async () => {
    const done = run(
      "ts\nimport { u8 } from 'bitloom'",
      'ts sketch\nnot code',
      'ts\nu8.encode(\n7,\n) // => Uint8Array.of(7) // a remark',
    )
    await expect(done).resolves.toEqual({})
  })

  test('names the line of a false claim', async () => {
    await expect(run('ts\n1 + 1 // => 3')).rejects.toThrow('docs/sample.md:3')
  })

  test.each(['const two = 1 + 1 // => 2', 'if (false) 1 + 1 // => 2', '1 + 1\n// => 2'])(
    'refuses a claim that it did not check: %j',
    async (code) => {
      await expect(run(`ts\n${code}`)).rejects.toThrow('never ran')
    },
  )
})
