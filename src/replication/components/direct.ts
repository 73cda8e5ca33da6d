import { VIEW_THRESHOLD } from '../../bits/cursor.js'
import { BitWriter, viewOf } from '../../bits/writer.js'
import { compiler, warming } from '../../core/compiler/index.js'
import { Output } from '../../core/compiler/output.js'
import { extentOf } from '../../core/extent.js'
import type { Node } from '../../core/node.js'

/** Gives the memory that it wrote the snapshot to. If it gives nothing, the route with a cursor says why. */
export type DirectTake = (value: unknown) => DataView | undefined

/** Setting up a cursor takes as long as a small snapshot, so one that needs none is written without. */
export function directTake(node: Node): DirectTake | false {
  const size = extentOf(node).maxBits / 8
  if (size >= VIEW_THRESHOLD) return false
  const out = new Output({ aligned: true, hasView: true, bigEndian: false, standalone: true }, compiler)
  out.emit(node, 'value')
  out.flush()
  if (out.changesCursor) return false
  const { source } = out
  const bytes = new Uint8Array(size + 4)
  const view = viewOf(bytes)
  const defaults = Object.assign(new BitWriter(), { backend: warming })
  source.lines.unshift(
    `const cursor = ${source.constant(defaults)}`,
    `let bytes = ${source.constant(bytes)}, view = ${source.constant(view)}, at = 0`,
  )
  const write = source.build<(value: unknown) => void>('value')
  let busy = false
  return (value) => {
    // A getter may update another object of this component.
    if (busy) return undefined
    busy = true
    try {
      write(value)
      return view
    } catch {
      return undefined
    } finally {
      busy = false
    }
  }
}
