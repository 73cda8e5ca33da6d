import { demandInteger, fail, show } from '../../bits/fault.js'
import { varuint } from '../../codecs/integers.js'
import type { BitReader } from '../../runtime/bit-reader.js'
import type { BitWriter } from '../../runtime/bit-writer.js'
import { fixedBitsOf } from '../../schema/measure.js'
import type { Node } from '../../schema/node.js'
import type { AnyComponent, ComponentField } from '../components/definition.js'
import type { Protocol } from '../world/api/protocol.js'
import { expectNoMore, readList, readName, writeList, writeName } from './parts.js'
import { signatureOf, type Signature } from './signature.js'

/** A field or a message, as a file describes it. */
export interface StoredCodec extends Signature {
  readonly name: string
  /** The size of every value, or 0 if each is stored with its own. */
  readonly fixedBits: number
}

export interface StoredType {
  readonly name: string
  readonly fields: readonly StoredCodec[]
}

/** What a file holds, by name, so that it can be read after the protocol has changed. */
export interface Catalog {
  /** The game gave its version. */
  readonly isVersionStated: boolean
  readonly types: readonly StoredType[]
  readonly messages: readonly StoredCodec[]
}

/** Those that hold a value. */
export function storedFieldsOf({ fields }: AnyComponent): ComponentField[] {
  return fields.filter(({ presence }) => presence !== 'filler')
}

export function catalogOf(
  { components }: Protocol,
  messages: readonly { readonly name: string; readonly node: Node }[],
  version: number | undefined,
  caller: string,
): Catalog {
  if (version !== undefined) demandInteger(caller, 'version', version, 0)
  const describe = (name: string, node: Node): StoredCodec => ({
    name,
    fixedBits: fixedBitsOf(node) ?? 0,
    ...signatureOf(node, version),
  })
  return {
    isVersionStated: version !== undefined,
    types: Object.entries(components).map(([name, component]) => ({
      name,
      fields: storedFieldsOf(component).map(({ key, node }) => describe(key, node)),
    })),
    messages: messages.map(({ name, node }) => describe(name, node)),
  }
}

export function writeCatalog(writer: BitWriter, { isVersionStated, types, messages }: Catalog): void {
  const writeCodec = ({ name, fixedBits, version, partVersions, fingerprint }: StoredCodec): void => {
    writeName(writer, name)
    writer.write(varuint, fixedBits)
    writer.write(varuint, version)
    writeList(writer, partVersions, (each) => writer.write(varuint, each))
    for (const pair of fingerprint.match(/../g)!) writer.writeBits(parseInt(pair, 16), 8)
  }
  writeList(writer, types, ({ name, fields }) => {
    writeName(writer, name)
    writeList(writer, fields, writeCodec)
  })
  writeList(writer, messages, writeCodec)
  writer.writeBool(isVersionStated)
}

export function readCatalog(reader: BitReader): Catalog {
  const readCodec = (): StoredCodec => ({
    name: readName(reader),
    fixedBits: reader.read(varuint),
    version: reader.read(varuint),
    partVersions: readList(reader, () => reader.read(varuint)),
    fingerprint: Array.from(reader.readBytes(8), (byte) => byte.toString(16).padStart(2, '0')).join(''),
  })
  const types = readNamed(reader, () => ({ name: readName(reader), fields: readNamed(reader, readCodec) }))
  const messages = readNamed(reader, readCodec)
  const isVersionStated = reader.readBool()
  expectNoMore(reader)
  return { isVersionStated, types, messages }
}

function readNamed<T extends { readonly name: string }>(reader: BitReader, read: () => T): T[] {
  const names = new Set<string>()
  return readList(reader, () => {
    const item = read()
    if (names.has(item.name)) fail('duplicate_key', `the file describes ${show(item.name)} twice`)
    names.add(item.name)
    return item
  })
}
