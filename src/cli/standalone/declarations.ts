import type { IssueCode } from '../../bits/issue.js'
import { exportList, type Roots } from './code.js'
import { unionText } from './type-text.js'
import { ValueTypes } from './value-types.js'

// The keys of a record, so that the type checker notices a code that is missing.
const ISSUE_CODES = Object.keys({
  truncated: 0,
  trailing_data: 0,
  out_of_range: 0,
  wrong_type: 0,
  wrong_length: 0,
  unknown_tag: 0,
  invalid_text: 0,
  invalid_value: 0,
  duplicate_key: 0,
  limit_exceeded: 0,
  no_room: 0,
  checksum_mismatch: 0,
  unknown_version: 0,
  protocol_mismatch: 0,
  protocol_violation: 0,
} satisfies Record<IssueCode, 0>)

const PRELUDE = `/** Why a value could not be encoded or decoded. What is thrown is an \`Error\` named \`CodecError\` with these fields. */
interface CodecIssue {
  readonly code: ${ISSUE_CODES.map((code) => `'${code}'`).join(' | ')}
  readonly path: readonly (string | number)[]
  /** Where the failing part starts, in bits from the start of the message. */
  readonly bitOffset: number
  readonly message: string
}

interface CodecOptions {
  /** The layout to read or write, for codecs that depend on a version. Encoding defaults to the newest. */
  readonly version?: number | undefined
  readonly maxDepth?: number | undefined
  readonly maxItems?: number | undefined
  readonly maxEmptyItems?: number | undefined
  readonly maxBytes?: number | undefined
  readonly references?:
    | { idOf?(target: object): number | undefined; resolve?(id: number): object | undefined }
    | undefined
}

type BytesLike = ArrayBufferView | ArrayBufferLike

/** \`Uint8Array<ArrayBuffer>\`, written so that TypeScript before 5.7 takes it too. */
type OwnBytes = ReturnType<Uint8Array['slice']>

interface Codec<in out T> {
  /** The value's bytes. Throws if it does not fit. */
  readonly encode: (value: T, options?: CodecOptions) => OwnBytes
  /** Writes into the caller's array and gives the byte count. Throws if the value does not fit, or there is no room. */
  readonly encodeInto: (value: T, target: Uint8Array, byteOffset?: number, options?: CodecOptions) => number
  /** Never throws, whatever the bytes. Whole bytes left over are an error. */
  readonly decode: (
    bytes: BytesLike,
    options?: CodecOptions,
  ) => { readonly _tag: 'Left'; readonly left: CodecIssue } | { readonly _tag: 'Right'; readonly right: T }
  /** Like \`decode\`, but gives the value or throws. */
  readonly decodeOrThrow: (bytes: BytesLike, options?: CodecOptions) => T
}
`

/** The declarations of a standalone module. They import nothing either. */
export function declarationsOf(roots: Roots): string {
  const types = new ValueTypes(roots)
  const codecs = roots.map(
    ([, node], index) => `declare const $${index}: Codec<${unionText(types.of(node))}>`,
  )
  const aliases = [...types.aliases].map(([name, type]) => `type ${name} = ${type}`)
  return [PRELUDE, ...aliases, ...codecs, exportList(roots)].join('\n')
}
