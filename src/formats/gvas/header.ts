import {
  bind,
  custom,
  enumeration,
  extend,
  i32,
  magic,
  presentIf,
  struct,
  u16,
  u32,
  type Codec,
} from '../../index.js'
import { checkObject } from '../checks.js'
import { EXAMPLES } from './examples.js'
import { quirksJson } from './json.js'
import { counted, guid } from './primitives.js'
import { readWithQuirks, writeWithQuirks } from './quirks.js'
import { fString } from './strings.js'
import type { SaveHeader } from './values.js'

type CustomVersions = Codec<NonNullable<SaveHeader['customVersions']>>

export const header: Codec<SaveHeader> = /* @__PURE__ */ headerCodec()

function headerCodec(): Codec<SaveHeader> {
  const oneToThree = enumeration([1, 2, 3], { tag: u32, codes: { 1: 1, 2: 2, 3: 3 } })
  const customVersions = {
    1: counted(struct({ key: guid, version: i32, name: fString })) as CustomVersions,
    2: counted(struct({ key: u32, version: i32 })) as CustomVersions,
    3: counted(struct({ key: guid, version: i32 })) as CustomVersions,
  }
  const fields: Codec<SaveHeader> = struct({
    signature: magic('GVAS'),
    saveVersion: oneToThree,
    packageVersion: u32,
  }).pipe(
    bind('packageVersionUE5', ({ saveVersion }) => presentIf(saveVersion >= 3, u32)),
    extend({ engine: struct({ major: u16, minor: u16, patch: u16, build: u32, branch: fString }) }),
    bind('customVersionFormat', ({ saveVersion }) => presentIf(saveVersion >= 2, oneToThree)),
    bind('customVersions', ({ customVersionFormat: format }) =>
      presentIf(format !== undefined, customVersions[format ?? 3]),
    ),
    extend({ className: fString }),
  )
  return custom({
    name: 'FSaveGameHeader',
    examples: EXAMPLES.map(({ header }) => header),
    json: fields.pipe(extend({ quirks: quirksJson() })),
    read: (reader) => readWithQuirks(reader, () => reader.read(fields)),
    write: (writer, value) => writeWithQuirks(writer, checkObject(value), () => writer.write(fields, value)),
  })
}
