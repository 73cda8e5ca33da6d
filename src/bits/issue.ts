import { setField } from './fields.js'

/** What went wrong, for programs to switch on. Later releases may add codes. */
export type IssueCode =
  | 'truncated'
  | 'trailing_data'
  | 'out_of_range'
  | 'wrong_type'
  | 'wrong_length'
  | 'unknown_tag'
  | 'invalid_text'
  | 'invalid_value'
  | 'duplicate_key'
  | 'limit_exceeded'
  | 'no_room'
  | 'checksum_mismatch'
  | 'unknown_version'
  | 'protocol_mismatch'
  | 'protocol_violation'

/** The keys and indexes that lead from the whole value to one part of it. */
export type Path = readonly (string | number)[]

/** Why a value could not be encoded or decoded, as plain data. */
export interface CodecIssue {
  readonly code: IssueCode
  readonly path: Path
  /** Where the failing part starts, in bits from the start of the message. */
  readonly bitOffset: number
  /** The path and the reason, such as `players[3].health: 300 does not fit in 8 bits (0 to 255)`. */
  readonly message: string
}

/** A {@link CodecIssue} that can be thrown. */
export class CodecError extends Error implements CodecIssue {
  declare readonly name = 'CodecError'
  readonly code: IssueCode
  readonly path: Path
  readonly bitOffset: number

  constructor(issue: CodecIssue) {
    super(issue.message)
    setField(this, 'name', 'CodecError')
    this.code = issue.code
    this.path = issue.path
    this.bitOffset = issue.bitOffset
  }
}
