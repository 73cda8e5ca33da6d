import * as b from 'bitloom'
import { createSender, component, delta } from 'bitloom/replication'

declare const input: Uint8Array
declare const socket: WebSocket
const blob = b.bytes()

// What is decoded or encoded goes to the DOM as it is.
const decoded = blob.decode(input)
const prefix = blob.decodePrefix(input)
new Blob([
  blob.decodeOrThrow(input),
  blob.with({ maxBytes: 9 }).decodeOrThrow(input),
  decoded._tag === 'Right' ? decoded.right : '',
  prefix._tag === 'Right' ? prefix.right.value : '',
  b.bytesUntil([0]).decodeOrThrow(input),
  b.typedArray('f32').decodeOrThrow(input),
  new b.BitReader(input).readBytes(1),
  blob.encode(input),
  delta(b.u8).diff(1, 2),
  createSender(component({ hp: b.u8 })).initialSync({ hp: 1 }, 'owner'),
])
new Response(blob.decodeOrThrow(input))
socket.send(b.typedArray('u16').decodeOrThrow(input))

// A field is narrow if its codec says so.
const image: b.Codec<Uint8Array<ArrayBuffer>> = blob
new Blob([b.struct({ image }).decodeOrThrow(input).image])

// Any memory is still encoded, and the plain type still fits.
const plain: b.Codec<Uint8Array> = blob
const inferred: b.Infer<typeof blob> = input
plain.encode(inferred)
b.struct({ blob, list: b.array(blob), maybe: b.optional(blob) }).encode({
  blob: input,
  list: [input],
  maybe: input,
})
b.mapOf(b.u8, blob).encode(new Map([[1, input]]))
blob.pipe(
  b.imap(
    (bytes) => bytes.length,
    () => input,
  ),
)
b.asReceived(blob)(input)

// @ts-expect-error The class of array is kept.
b.typedArray('f32').decodeOrThrow(input) satisfies Uint8Array
