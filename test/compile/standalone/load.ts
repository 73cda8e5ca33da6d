import type { AnyCodec } from 'bitloom'
import { standalone } from '../../../src/cli/standalone/index.js'
import { minify } from '../../../src/cli/standalone/minify.js'

/**
 * The standalone module of one codec, loaded. `counts` says how often its compiled functions have run, and how often
 * one failed where the interpreter then succeeded.
 */
export async function load(codec: AnyCodec) {
  const { code } = standalone({ It: codec })
  const counting = code.replaceAll(
    /^function \$(?:write|read|direct)(?:\$\d+)?\([\w,]*\) \{$/gm,
    '$& $calls++;',
  )
  const fallbacks = code.includes('$fallbacks') ? '$fallbacks.count' : '0'
  const text = minify(`let $calls = 0;\n${counting}
    const $counts = () => ({ calls: $calls, fallbacks: ${fallbacks} });
    export { $counts as counts };`)
  const { It, counts } = await import(`data:text/javascript;base64,${Buffer.from(text).toString('base64')}`)
  return {
    It,
    counts: counts as () => { calls: number; fallbacks: number },
    isFlat: code.includes('$flatCodec'),
  }
}
