import { Ambient, READING, under, WRITING } from '../../bits/ambient.js'
import type { CodecOptions } from '../../bits/options.js'
import type { Variant } from '../../compiler/byte-access.js'
import type { Host } from '../../compiler/emitters.js'
import type { Routine } from '../../compiler/form.js'
import * as helpers from '../../compiler/helpers.js'
import { printRoutine } from '../../compiler/printer.js'
import { directReading, directWriting, readingRoutine, writingRoutine } from '../../compiler/routines.js'
import { compiler } from '../../runtime/compiled.js'
import { ScratchMemory } from '../../runtime/direct.js'
import { encoders } from '../../runtime/entries.js'
import { idleWriter } from '../../runtime/outside.js'
import { childrenOf } from '../../schema/children.js'
import type { Node } from '../../schema/node.js'
import { ALIGNED, BIG_ENDIAN, HAS_VIEW, type DirectFunctions } from './linked/precompiled.js'
import type { Linker } from './linker.js'
import { PURE } from './literals.js'
import { refer } from './output.js'

/** A constant in a routine that only the output can make. */
class Placeholder {
  constructor(readonly write: (linker: Linker) => string) {}
}

export type DirectRoutines = { readonly [K in keyof DirectFunctions]: Routine | undefined }
/** By the index of the variant. */
export type VariantRoutines = readonly [write: Map<number, Routine>, read: Map<number, Routine>]

/** A whole message starts on a byte. Any other part may not, and one function serves it with or without a view. */
const ROOT_VARIANTS = [ALIGNED, ALIGNED | HAS_VIEW]
const INNER_VARIANTS = [...ROOT_VARIANTS, 0]

const scratch = new ScratchMemory()
const HELPER_NAMES = new Map<unknown, string>(Object.entries(helpers).map(([name, value]) => [value, name]))

/** Runs the compiler on all that a module's codecs will ask it for. */
export class Routines {
  readonly variants = new Map<Node, VariantRoutines>()
  private readonly visited = new Map<Node, Set<number>>()
  private readonly steps = { writerOf: new Map<Node, Placeholder>(), readerOf: new Map<Node, Placeholder>() }
  private readonly cursors = new Map<string, Placeholder>()

  /** The functions that need no cursor. */
  direct(root: Node, options: CodecOptions): DirectRoutines {
    const host = this.host(() => {})
    const writing = under(WRITING, options)
    return {
      toScratch: directWriting(root, writing, host, scratch),
      byView: directWriting(root, writing, host, true),
      byBytes: directWriting(root, writing, host, false),
      read: directReading(root, under(READING, options), host),
    }
  }

  /** Compiles the functions on a cursor, for `root` and for the parts of it that are called. */
  addRoot(root: Node): void {
    for (const index of ROOT_VARIANTS) this.add(root, index)
  }

  private addInner(node: Node, order: number): void {
    // A leaf gains nothing from a function of its own.
    if (node.kind === 'lazy') this.addInner(node.target(), order)
    else if (childrenOf(node).length > 0) for (const index of INNER_VARIANTS) this.add(node, order | index)
  }

  private add(node: Node, index: number): void {
    const visited = this.visited.get(node) ?? new Set()
    if (visited.has(index)) return
    this.visited.set(node, visited.add(index))
    const order = orderInside(node) ?? index & BIG_ENDIAN
    if (!compiler.emittersOf(node, false)) {
      for (const child of node.kind === 'lazy' ? [node] : childrenOf(node)) this.addInner(child, order)
      return
    }
    const variant: Variant = {
      aligned: !!(index & ALIGNED),
      hasView: !!(index & HAS_VIEW),
      bigEndian: !!order,
    }
    const host = this.host((called) => this.addInner(called, order))
    const routines = this.variants.get(node) ?? [new Map(), new Map()]
    this.variants.set(node, routines)
    routines[0].set(index, writingRoutine(node, variant, host))
    routines[1].set(index, readingRoutine(node, variant, host))
  }

  private host(onCall: (node: Node) => void): Host {
    const stepOf = (method: 'writerOf' | 'readerOf') => (node: Node) => {
      onCall(node)
      return remembered(this.steps[method], node, (linker) => {
        const backend = linker.value(compiler, 'run')
        return `${PURE}${backend}.${method}(${linker.value(node, 'now')})`
      }) as never
    }
    return {
      emittersOf: compiler.emittersOf,
      writerOf: stepOf('writerOf'),
      readerOf: stepOf('readerOf'),
      cursorUnder: (ambient) =>
        remembered(this.cursors, Object.values(ambient).join(), (linker) => {
          const backend = linker.value(compiler, 'run')
          const copy = `${PURE}new ${linker.value(Ambient, 'run')}(${linker.value({ ...ambient }, 'now')})`
          return linker.call(idleWriter, copy, backend)
        }) as never,
    }
  }
}

function remembered<K>(known: Map<K, Placeholder>, key: K, write: Placeholder['write']): Placeholder {
  if (!known.has(key)) known.set(key, new Placeholder(write))
  return known.get(key)!
}

function orderInside(node: Node): number | undefined {
  if (node.kind !== 'frame' || node.frame !== 'byteOrder') return undefined
  return node.endian === 'big' ? BIG_ENDIAN : 0
}

/** A reference to a routine, printed as a function of the output. */
export function linkRoutine(routine: Routine, hint: string, linker: Linker): string {
  const text = printRoutine(routine, '', (value) => linkConstant(value, linker))
  // Variants often come out the same, as when no field could use a view.
  return refer(
    linker.output.unit(text, hint, 'statement', (name) =>
      text.replace('function ', () => `function ${name}`),
    ),
    'now',
  )
}

function linkConstant(constant: unknown, linker: Linker): string {
  const { library, output } = linker
  const helper = HELPER_NAMES.get(constant)
  if (helper) return linker.declared(library.helper(helper), 'later')
  if (constant === scratch.bytes || constant === scratch.view) {
    const key = constant === scratch.bytes ? 'bytes' : 'view'
    const memory = (): string => linker.declared(library.declarationBeside(encoders, 'scratch'), 'now')
    return refer(
      output.unit(constant, key, 'value', () => `${memory()}.${key}`),
      'later',
    )
  }
  if (constant instanceof Placeholder)
    return refer(
      output.unit(constant, 'step', 'last', (name) => `const ${name} = ${constant.write(linker)};`),
      'later',
    )
  return linker.value(constant, 'later')
}
