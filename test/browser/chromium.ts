import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { chromium, type Browser, type Page } from 'playwright-core'

/** Starts the Chromium that `CHROMIUM` names, or else the one on the `PATH`, without a window. */
export function launchChromium(): Promise<Browser> {
  const onPath = (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, 'chromium'))
  const executablePath = process.env.CHROMIUM || onPath.find((path) => existsSync(path))
  if (!executablePath) throw new Error('Put chromium on the PATH, or set CHROMIUM to its executable')
  const quiet = ['--disable-background-networking', '--disable-component-update', '--disable-sync']
  return chromium.launch({ executablePath, args: [...quiet, '--disable-quic', '--disable-gpu'] })
}

/** A list that grows with the page's uncaught exceptions and console errors. */
export function watchErrors(page: Page): string[] {
  const errors: string[] = []
  page.on('pageerror', (error) => errors.push(error.message))
  page.on('console', (message) => message.type() === 'error' && errors.push(message.text()))
  return errors
}
