import { toFault, toIssue } from '../../bits/fault.js'
import type { CodecOptions } from '../../bits/options.js'
import { fromJson, runWalk, toJson } from '../../json/convert.js'
import type { FormlessFault, OnRebuild } from '../../json/form.js'
import { bitsOf } from '../../runtime/aside.js'
import type { Codec } from '../../runtime/codec.js'
import { sameBits } from '../../runtime/same.js'
import type { Conversion } from '../../schema/conversions.js'
import { alike } from './alike.js'
import { printed, Violation } from './violation.js'

/** The conversions whose functions come from the user. */
const USERS_CONVERSIONS: readonly Conversion[] = ['general', 'instance', 'migration', 'reference']

/** Throws a `Violation` unless the value, after a trip through JSON text, encodes to the same bytes. */
export function checkJson<T>(codec: Codec<T>, options: CodecOptions, value: T, bytes: Uint8Array): void {
  let text: string | undefined
  let problem: string
  try {
    text = JSON.stringify(toJson(codec, value, options))
    const back = fromJson(codec, JSON.parse(text), options)
    if (back._tag === 'Right' && alike(codec.encode(back.right, options), bytes)) return
    if (back._tag === 'Left' && back.left.code === 'limit_exceeded') return
    problem =
      back._tag === 'Left'
        ? `fromJson fails: ${back.left.message}`
        : `it comes back as ${printed(back.right)}, which encodes to other bytes`
  } catch (thrown) {
    const { code, message } = toIssue(thrown)
    if (code === 'limit_exceeded') return
    problem = `it cannot be written: ${message}`
  }
  if (hasNoForm(codec, options, value, bytes)) return
  throw new Violation('JSON', problem, text === undefined ? {} : { JSON: printed(JSON.parse(text)) })
}

/**
 * Whether the JSON law cannot apply to this value. A value that is not plain data is rebuilt by the user's functions,
 * which may not round-trip. The other laws report that.
 */
function hasNoForm<T>(codec: Codec<T>, options: CodecOptions, value: T, bytes: Uint8Array): boolean {
  if (!alike(codec.encode(value, options), bytes)) return true
  let drifts = false
  const onRebuild: OnRebuild = (node, inner, rebuild, cursor) => {
    if (node.kind === 'map' && !USERS_CONVERSIONS.includes(node.conversion)) return rebuild()
    const driftedBefore = drifts
    // It stays set if one of the functions throws.
    drifts = true
    const rebuilt = rebuild()
    const isFaithful =
      node.kind === 'map'
        ? sameBits(node.child)(inner, node.encode(rebuilt, cursor), cursor)
        : alike(bitsOf(node, rebuilt, cursor).bytes, inner)
    drifts = driftedBefore || !isFaithful
    return rebuilt
  }
  try {
    runWalk(codec.node, options, (form, walk) =>
      form.fromJson(form.toJson(value, walk), { ...walk, onRebuild }),
    )
  } catch (thrown) {
    if ((toFault(thrown) as FormlessFault).isFormless) return true
  }
  return drifts
}
