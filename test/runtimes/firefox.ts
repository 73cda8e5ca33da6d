// Playwright drives only its own build of Firefox. So this serves a page, and the page posts its result back.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'

/** These keep Firefox from calling home. The first also stops any service that the others miss. */
const preferences = {
  'network.dns.disabled': true,
  'network.trr.mode': 5,
  'network.proxy.type': 0,
  'network.captive-portal-service.enabled': false,
  'network.connectivity-service.enabled': false,
  'app.normandy.enabled': false,
  'browser.newtabpage.enabled': false,
  'browser.region.network.url': '',
  'browser.safebrowsing.malware.enabled': false,
  'browser.safebrowsing.phishing.enabled': false,
  'browser.startup.homepage_override.mstone': 'ignore',
  'datareporting.healthreport.uploadEnabled': false,
  'datareporting.policy.dataSubmissionEnabled': false,
  'datareporting.usage.uploadEnabled': false,
  'dom.push.connection.enabled': false,
  'extensions.getAddons.cache.enabled': false,
  'extensions.systemAddon.update.enabled': false,
  'extensions.update.enabled': false,
  'media.gmp-manager.updateEnabled': false,
}

const page = `<!doctype html><meta charset="utf-8"><script type="module">
  const post = (path) => (body) => fetch(path, { method: 'POST', body })
  import('./main.js').then((main) => main.default).then(post('/result'), post('/error'))
</script>`

/**
 * Gives the default export of the module `main`, which may import the given `files` of `folder`.
 * It starts the Firefox that `FIREFOX` names, or else `firefox-esr`.
 */
export async function runInFirefox(folder: string, files: string[], main: string, policy: string) {
  const scripts = new Map(files.map((name) => [`/${name}`, readFileSync(join(folder, name), 'utf8')]))
  scripts.set('/main.js', main)
  const server = createServer(async (request, response) => {
    if (request.url === '/result') server.emit('result', await text(request))
    if (request.url === '/error') server.emit('error', new Error(await text(request)))
    const script = scripts.get(request.url!)
    response.writeHead(200, {
      'content-type': script ? 'text/javascript' : 'text/html',
      'content-security-policy': policy,
    })
    response.end(script ?? page)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')

  const profile = mkdtempSync(join(folder, 'firefox-'))
  const lines = Object.entries(preferences).map((pair) => `user_pref(${JSON.stringify(pair).slice(1, -1)});`)
  writeFileSync(join(profile, 'user.js'), lines.join('\n'))
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`
  const firefox = spawn(
    process.env.FIREFOX || 'firefox-esr',
    ['--headless', '--no-remote', '--profile', profile, url],
    {
      env: { ...process.env, HOME: profile, MOZ_CRASHREPORTER_DISABLE: '1' },
      stdio: 'ignore',
      timeout: 240_000,
    },
  )
  const exited = once(firefox, 'exit')
  try {
    const [result] = await Promise.race([
      once(server, 'result'),
      exited.then(() => Promise.reject(new Error('Firefox ended before the page reported'))),
    ])
    return result as string
  } finally {
    server.close().closeAllConnections()
    firefox.kill()
    await exited
  }
}
