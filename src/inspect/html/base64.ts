const DIGITS = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/'

/** Base64 without its padding. Node's `btoa` takes a string, which is slow to make of 50 MB. */
export function base64(bytes: Uint8Array): string {
  const digits = new Uint8Array(Math.ceil((bytes.length * 4) / 3))
  for (let index = 0; index < digits.length; index++) {
    const at = Math.floor((index * 3) / 4)
    const pair = (bytes[at]! << 8) | (bytes[at + 1] ?? 0)
    digits[index] = DIGITS.charCodeAt((pair >> (10 - ((index * 6) & 7))) & 63)
  }
  return new TextDecoder().decode(digits)
}
