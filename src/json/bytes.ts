import { fail, within, wrongType } from '../bits/fault.js'
import { fromHex, toHex } from '../bits/hex.js'
import { isUint8Array } from '../bits/input.js'
import { checkItems } from '../bits/limits.js'
import { checkArray } from '../schema/codes.js'
import { arrayClassOf, type TypedArrays } from '../schema/elements.js'
import type { Form, Json } from './form.js'
import { bigintForm, floatForm, INTEGER } from './numbers.js'

/** Hex rather than base64, so that a person can find and change one byte. */
export const BYTES: Form = {
  toJson(value) {
    if (!isUint8Array(value)) return wrongType('a Uint8Array', value)
    // The longest string of V8.
    if (value.length * 2 > 2 ** 29 - 24)
      fail('limit_exceeded', `${value.length} bytes do not fit in a string`)
    return toHex(value)
  },
  fromJson: fromHex,
}

type Elements = ArrayBufferView & { readonly length: number; [index: number]: unknown }

export function typedArrayForm(element: keyof TypedArrays): Form {
  if (element === 'u8') return BYTES
  const Elements = arrayClassOf(element)
  const bits = Number(element.slice(1)) as 32 | 64
  const isFloat = element[0] === 'f'
  const item = isFloat ? floatForm(bits) : bits === 64 ? bigintForm(bits) : INTEGER
  return {
    toJson(value, walk) {
      if (!ArrayBuffer.isView(value)) return wrongType(`a ${Elements.name}`, value)
      const elements = value as Elements
      checkItems(walk.cursor, elements.length)
      const json: Json[] = []
      for (let index = 0; index < elements.length; index++) {
        const each = elements[index]
        json.push(each === each ? item.toJson(each, walk) : nanToJson(elements, index, bits))
      }
      return json
    },
    fromJson(json, walk) {
      const items = checkArray(json)
      checkItems(walk.cursor, items.length)
      const elements = new Elements(new ArrayBuffer((items.length * bits) / 8)) as Elements
      let index = 0
      try {
        for (; index < items.length; index++) {
          const each = items[index]
          if (isFloat && typeof each === 'string' && each.startsWith('NaN'))
            storeNaN(elements, index, bits, each)
          else {
            const value = (elements[index] = item.fromJson(each, walk))
            if (elements[index] !== value) fail('out_of_range', `${value} does not fit in ${element}`)
          }
        }
      } catch (thrown) {
        throw within(thrown, index)
      }
      return elements
    },
  }
}

// A typed array is written as a block, so each NaN keeps its bits. An unusual one is shown as `NaN:7fc00001`.

const USUAL_NAN = { 32: '7fc00000', 64: '7ff8000000000000' }

function nanToJson(elements: Elements, index: number, bits: 32 | 64): string {
  const digits = wordAt(elements, index, bits)[0]!.toString(16)
  return digits === USUAL_NAN[bits] ? 'NaN' : `NaN:${digits}`
}

function storeNaN(elements: Elements, index: number, bits: 32 | 64, json: string): void {
  const digits = json === 'NaN' ? USUAL_NAN[bits] : /^NaN:([\da-f]+)$/i.exec(json)?.[1]
  if (digits?.length === bits / 4)
    wordAt(elements, index, bits)[0] = bits === 32 ? parseInt(digits, 16) : BigInt(`0x${digits}`)
  if (!Number.isNaN(elements[index])) wrongType(`a number, or a NaN such as "NaN:${USUAL_NAN[bits]}"`, json)
}

/** One float's memory, as an integer. */
function wordAt(elements: Elements, index: number, bits: 32 | 64): { [index: number]: number | bigint } {
  const Word = bits === 32 ? Uint32Array : BigUint64Array
  return new Word(elements.buffer as ArrayBuffer, elements.byteOffset + (index * bits) / 8, 1)
}
