import type { Outline, PageData } from '../html/format.js'

/** Unpacks the data of a page. `textOf` gives the base64 of one of its parts. */
export async function load(textOf: (part: keyof PageData) => string): Promise<PageData> {
  const [json, stream, bytes] = await Promise.all([
    inflate(textOf('outline')),
    inflate(textOf('stream')),
    inflate(textOf('bytes')),
  ])
  return { outline: JSON.parse(new TextDecoder().decode(json)) as Outline, stream, bytes }
}

async function inflate(base64: string): Promise<Uint8Array> {
  const plain = new Response(fromBase64(base64)).body!.pipeThrough(new DecompressionStream('deflate-raw'))
  return new Uint8Array(await new Response(plain).arrayBuffer())
}

function fromBase64(base64: string): Uint8Array<ArrayBuffer> {
  const native = (Uint8Array as { fromBase64?: typeof fromBase64 }).fromBase64
  if (native) return native(base64)
  const binary = atob(base64)
  const bytes = new Uint8Array(binary.length)
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at)
  return bytes
}
