import type { Ambient } from '../bits/ambient.js'
import type { Form, Walk } from './form.js'

/** A form that runs under other ambient state, such as another version. */
export function scoped(form: Form, inside: (outer: Ambient) => Ambient): Form {
  const step =
    <R>(convert: (input: unknown, walk: Walk) => R) =>
    (input: unknown, walk: Walk): R => {
      const { ambient } = walk.cursor
      walk.cursor.ambient = inside(ambient)
      const result = convert(input, walk)
      walk.cursor.ambient = ambient
      return result
    }
  return { toJson: step(form.toJson), fromJson: step(form.fromJson) }
}
