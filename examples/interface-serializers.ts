// Two ways to send a value of which only the interface is known. Both start with a byte that names the class.
// As with C#'s `is`, a subclass of `Knight` counts as a `Knight`, and arrives as one.
import {
  bool,
  classUnion,
  i32,
  imap,
  instance,
  interfaceUnion,
  string,
  struct,
  u16,
  u8,
  type Codec,
} from 'bitloom'

export interface Unit {
  name: string
  health: number
  level: number
}

export class Knight implements Unit {
  name = ''
  health = 100
  level = 1
  mounted = false
}

export class Mage implements Unit {
  name = ''
  health = 60
  level = 1
  mana = 50
}

const properties = { name: string(), health: i32, level: u16 }

/** All the class's fields are sent. Any other class or code is an error. */
export const WholeUnit = classUnion(
  {
    knight: instance(Knight, struct({ ...properties, mounted: bool })),
    mage: instance(Mage, struct({ ...properties, mana: u8 })),
  },
  { codes: { knight: 1, mage: 2 }, subclasses: true },
)

class Stranger implements Unit {
  name = ''
  health = 0
  level = 0
}

/**
 * Only the interface's properties are sent, and the other fields arrive at their class's defaults. Any other class is
 * sent as code 0. Its properties are still read, to keep the reader's place, and it arrives as `null`.
 */
export const UnitProperties: Codec<Unit | null> = interfaceUnion(
  struct(properties),
  { stranger: Stranger, knight: Knight, mage: Mage },
  { codes: { stranger: 0, knight: 1, mage: 2 }, subclasses: true, fallback: 'stranger' },
).pipe(
  imap(
    (unit): Unit | null => (unit instanceof Stranger ? null : unit),
    (unit) => unit ?? new Stranger(),
  ),
)
