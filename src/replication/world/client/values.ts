import { VIEW_THRESHOLD } from '../../../bits/cursor.js'
import { BitReader } from '../../../runtime/bit-reader.js'
import { isCompiling } from '../../../runtime/choice.js'
import { fallBack } from '../../../runtime/fallback.js'
import { generateReadValue } from '../generated/read-value.js'
import { READ_OPTIONS } from '../wire/blocks.js'
import { joinLanes, type Lanes } from '../wire/lanes.js'
import type { FieldLayout } from '../wire/layout.js'

/** Turns a field's lanes back into its value, through its own codec, which refuses codes that it never writes. */
export class LaneReader {
  private readonly words = new Int32Array(VIEW_THRESHOLD / 4)
  private readonly reader = new BitReader(this.words, READ_OPTIONS)

  /** Throws a `Fault`. */
  valueOf(field: FieldLayout, widths: Uint8Array, lanes: Lanes): unknown {
    try {
      const read = isCompiling() && (field.readValue ??= generateReadValue(field))
      if (read) return read(lanes)
    } catch (thrown) {
      return fallBack(thrown, () => this.valueOf(field, widths, lanes))
    }
    const { reader } = this
    joinLanes(lanes, widths, field.firstLane, field.endLane, this.words)
    reader.position = reader.emptyItems = 0
    reader.end = field.bits
    return field.codec.reading.run(reader, undefined)
  }
}
