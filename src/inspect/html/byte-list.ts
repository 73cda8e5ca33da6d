/** Bytes that grow at the end. */
export class ByteList {
  length = 0
  private buffer = new Uint8Array(64)

  push(byte: number): void {
    if (this.length === this.buffer.length) this.makeRoom(1)
    this.buffer[this.length++] = byte
  }

  /** Adds a whole number as LEB128. */
  pushNumber(value: number): void {
    for (; value >= 128; value = Math.floor(value / 128)) this.push((value % 128) + 128)
    this.push(value)
  }

  append(bytes: Uint8Array): void {
    this.makeRoom(bytes.length)
    this.buffer.set(bytes, this.length)
    this.length += bytes.length
  }

  /** Adds a part of another list. Most are a few bytes, for which a view would cost more than the copying. */
  appendFrom({ buffer }: ByteList, start: number, end: number): void {
    if (end - start > 64) this.append(buffer.subarray(start, end))
    else for (let at = start; at < end; at++) this.push(buffer[at]!)
  }

  /** The bytes so far, not a copy of them. */
  view(): Uint8Array {
    return this.buffer.subarray(0, this.length)
  }

  private makeRoom(count: number): void {
    if (this.length + count <= this.buffer.length) return
    const larger = new Uint8Array(Math.max(this.length + count, this.buffer.length * 2))
    larger.set(this.view())
    this.buffer = larger
  }
}
