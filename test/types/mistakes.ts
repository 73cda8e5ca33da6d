// Checked, never run. Each directive is itself an error if the line below it passes.
import * as b from 'bitloom'

const { struct, u8 } = b
const Unit = struct({ hp: u8 })

// @ts-expect-error a field is missing
Unit.encode({})
// @ts-expect-error a number is not a bigint
b.u64.encode(1)
// @ts-expect-error the tuple is too short
b.tuple([u8, u8]).encode([1])
// @ts-expect-error the call is missing
struct({ name: b.string })
// @ts-expect-error a codec cannot promise more values than it writes
export const wider: b.Codec<number | string> = u8
// @ts-expect-error nor fewer than it reads
export const narrower: b.Codec<1> = u8
// @ts-expect-error the value does not widen the codec
new b.BitWriter().write(u8, 'one')
// @ts-expect-error bits and step exclude each other
b.quantized({ min: 0, max: 1, bits: 8, step: 0.1 })
// @ts-expect-error a length is a number
b.array(u8, { length: b.string() })
// @ts-expect-error a value has no code
b.enumeration(['a', 'b'], { codes: { a: 1 } })
// @ts-expect-error a case has no code
b.tagged('type', { a: Unit, b: Unit }, { codes: { a: 1 } })
// @ts-expect-error the fallback is not a case
b.tagged('type', { a: Unit }, { tag: u8, fallback: 'b' })
// @ts-expect-error the field belongs to the other case
b.tagged('type', { a: Unit, b: struct({ mp: u8 }) }).encode({ type: 'b', hp: 1 })
// @ts-expect-error the default is of the wrong type
b.sparse({ hp: u8 }, { defaults: { hp: 'full' } })
// @ts-expect-error the default has no field
b.sparse({ hp: u8 }, { defaults: { mp: 0 } })
const toText = (n: number) => n.toFixed()
// @ts-expect-error the way back does not give a number
u8.pipe(b.imap(toText, (text) => text))
// @ts-expect-error only objects can be extended
u8.pipe(b.extend({ hp: u8 }))
// @ts-expect-error the class has no such field
b.instance(Date, Unit)
class Rock {
  weight = 1
}
// @ts-expect-error the class lacks the shared property
b.interfaceUnion(Unit, { rock: Rock }, { codes: { rock: 1 } })
// @ts-expect-error a plain struct has no class
b.classUnion({ unit: Unit }, { codes: { unit: 1 } })
class Named {
  constructor(readonly hp: number) {}
}
// @ts-expect-error a constructor with parameters needs create
b.instance(Named, Unit)
const isShort = (text: string) => text.length < 9
// @ts-expect-error the test is for another type
u8.pipe(b.refine(isShort, 'is long'))
