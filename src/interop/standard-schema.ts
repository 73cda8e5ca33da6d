import { demand, demandOptions, fail, Fault, show } from '../bits/fault.js'
import type { CodecOptions } from '../bits/options.js'
import { refine } from '../combinators/operators.js'
import type { AnyCodec, Codec, Infer, Wrapped } from '../runtime/codec.js'
import { nodeOf } from '../runtime/make.js'
import { noOptions, withoutEndian } from '../runtime/options.js'
import { checkCallSpelling } from '../runtime/spelling.js'
import { reasonsAgainst } from './faults.js'

/** Version 1 of the Standard Schema interface, which zod, valibot, ArkType and others implement. */
export interface StandardSchema<Input = unknown, Output = Input> {
  /** All that the standard defines. `types` is for inference only, and is not there at run time. */
  readonly '~standard': {
    readonly version: 1
    readonly vendor: string
    readonly validate: (value: unknown) => Result<Output> | Promise<Result<Output>>
    readonly types?: { readonly input: Input; readonly output: Output } | undefined
  }
}

type Result<Output> =
  { readonly value: Output; readonly issues?: undefined } | { readonly issues: readonly Issue[] }

type Issue = { readonly message: string; readonly path?: readonly PathSegment[] | undefined }

type PathSegment = PropertyKey | { readonly key: PropertyKey }

/**
 * A Standard Schema of the values that a codec can encode, for a form or RPC library. It gives its input back
 * unchanged, or an issue with a path for every part that does not fit. It never gives a promise.
 *
 * @example const rename = procedure.input(toStandardSchema(Player))
 */
export function toStandardSchema<T>(codec: Codec<T>, options: CodecOptions = {}): StandardSchema<T> {
  nodeOf(codec, 'toStandardSchema')
  const callOptions = withoutEndian(
    checkCallSpelling(demandOptions(options, 'toStandardSchema'), 'toStandardSchema'),
  )
  function validate(value: unknown): Result<T> {
    const issues = reasonsAgainst(codec, value, callOptions).map(({ path, reason }) => ({
      message: reason,
      path,
    }))
    return issues.length > 0 ? { issues } : { value: value as T }
  }
  return { '~standard': { version: 1, vendor: 'bitloom', validate } }
}

/** A schema that accepts none of a codec's values is a mistake. */
type Overlapping<Value, Input> = [Value & Input] extends [never] ? { readonly schemaExpects: Input } : unknown

/**
 * Like `refine`, with a zod, valibot or other Standard Schema as the test. What the schema refuses is `invalid_value`,
 * in both directions, with the message and the path of its first issue.
 *
 * The schema only tests. Its output is not used, so it cannot trim, strip or fill in anything, and one that transforms
 * to another type does not compile: use `imap` for that. A schema that answers with a promise refuses the value.
 *
 * @example const email = string().pipe(refineWith(z.email()))
 */
export function refineWith<Input, Output extends Input>(
  schema: StandardSchema<Input, Output>,
): <C extends AnyCodec>(codec: C & Overlapping<Infer<C>, Input>) => Wrapped<C> {
  noOptions('refineWith', arguments[1])
  const standard = schema?.['~standard']
  const isSchema = standard?.version === 1 && typeof standard.validate === 'function'
  demand(isSchema, 'refineWith', `expected a Standard Schema of version 1, got ${show(schema)}`)

  function passes(value: unknown): boolean {
    const result = standard.validate(value)
    if ('then' in result) refusePromise(result)
    const first = result.issues?.[0]
    // Thrown, because the message that `refine` takes has no path.
    if (first) throw new Fault('invalid_value', first.message, undefined, Array.from(first.path ?? [], keyOf))
    return !result.issues
  }

  return <C extends AnyCodec>(codec: C) => {
    nodeOf(codec, 'refineWith')
    return refine<C>(passes, 'the schema refuses it')(codec)
  }
}

function refusePromise(promise: Promise<unknown>): never {
  // Nobody will await it, and an unhandled rejection would end the process.
  promise.then(undefined, () => undefined)
  fail(
    'invalid_value',
    'refineWith cannot wait for a promise: the schema has a check that is asynchronous, or that threw',
  )
}

/** An issue's path holds only strings and numbers, where a schema's may have a symbol or any key of a `Map`. */
function keyOf(segment: PathSegment): string | number {
  const key = typeof segment === 'object' && segment !== null ? segment.key : segment
  return typeof key === 'string' || typeof key === 'number' ? key : show(key)
}
