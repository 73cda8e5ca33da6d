import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { chromium } from 'playwright-core'
import type { Effort, Metrics, Suite } from '../suite.js'
import { serveBuild } from './server.js'

export interface Chromium {
  readonly version: string
  measure(caseName: string, effort: Effort): Promise<Metrics>
  close(): Promise<void>
}

function findChromium(): string {
  const onPath = (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, 'chromium'))
  const found = process.env.CHROMIUM || onPath.find((path) => existsSync(path))
  if (found === undefined) throw new Error('Put chromium on the PATH, or set CHROMIUM to its executable')
  return found
}

/** `suitePath` is a module that exports `suite`, from the root of the build. */
export async function openChromium(suitePath: string, peers: readonly string[]): Promise<Chromium> {
  const executablePath = findChromium()
  const server = await serveBuild(peers)
  const browser = await chromium.launch({
    executablePath,
    args: ['--disable-background-networking', '--disable-component-update', '--disable-sync'],
  })
  return {
    version: browser.version(),
    async measure(caseName, effort) {
      // A new page has a context, and so a renderer process, of its own.
      const page = await browser.newPage()
      try {
        await page.goto(server.url)
        return await page.evaluate(measureInPage, { suitePath, caseName, effort })
      } finally {
        await page.close()
      }
    },
    async close() {
      await browser.close()
      server.close()
    },
  }
}

async function measureInPage(job: { suitePath: string; caseName: string; effort: Effort }): Promise<Metrics> {
  const { suite } = (await import(job.suitePath)) as { suite: Suite }
  return suite.cases.find(({ name }) => name === job.caseName)!.measure(job.effort)
}
