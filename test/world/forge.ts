import { BitWriter, crc32, u32, varuint } from 'bitloom'

// Packets written from the protocol's reference, without the engine.

export class Forge extends BitWriter {
  /** Bits in the order in which they are read, such as `'01 1'`. */
  bits(digits: string): this {
    for (const digit of digits.replaceAll(' ', '')) this.writeBool(digit === '1')
    return this
  }

  uint(value: number, width: number): this {
    this.writeBits(value, width)
    return this
  }

  count(value: number): this {
    this.write(varuint, value)
    return this
  }

  golomb(value: number, order: number): this {
    let zeros = 0
    while (value >= (2 ** (zeros + 1) - 1) * 2 ** order) zeros++
    return this.bits(`${'0'.repeat(zeros)}1`).uint(value - (2 ** zeros - 1) * 2 ** order, zeros + order)
  }

  greeting(fingerprint: string, transport: 0 | 1, connection: number, version = 2): this {
    this.writeBytes(
      Uint8Array.from([...Buffer.from('WBLM'), version, transport, ...Buffer.from(fingerprint, 'hex')]),
    )
    return this.count(connection).uint(crc32(this.toBytes().subarray(4)), 32)
  }

  /** A reliable header, up to its flags. */
  reliable(connection: number, sequence: number): this {
    return this.bits('01101').uint(connection, 7).uint(sequence, 8)
  }

  /** A client's fragment of a reliable message. */
  fragment(index: number, isLast: boolean, bytes: Uint8Array): this {
    this.bits('11 0 1')
      .count(index)
      .uint(Number(isLast), 1)
      .golomb(bytes.length - 1, 3)
    this.writeBytes(bytes)
    return this
  }

  sealed(connection = 1): Uint8Array {
    return seal(this.toBytes(), connection)
  }
}

export const forge = () => new Forge()

/** Adds the checksum of an unreliable packet. */
export const seal = (bytes: Uint8Array, connection = 1) =>
  Uint8Array.from([...bytes, ...u32.encode(crc32(bytes, connection))])
