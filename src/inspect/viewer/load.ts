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
  const binary = atob(base64)
  const packed = new Uint8Array(binary.length)
  for (let at = 0; at < packed.length; at++) packed[at] = binary.charCodeAt(at)
  const plain = new Response(packed).body!.pipeThrough(new DecompressionStream('deflate-raw'))
  return new Uint8Array(await new Response(plain).arrayBuffer())
}
