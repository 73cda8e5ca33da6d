import { openSite } from './site.js'

const site = await openSite(Number(process.env.PORT ?? 8080)).catch((error: NodeJS.ErrnoException) => {
  if (error.code !== 'EADDRINUSE' || process.env.PORT) throw error
  return openSite(0)
})
console.log(`The arena is open at ${site.url} (Ctrl+C closes it)`)
