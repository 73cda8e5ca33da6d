import { nameText } from './literals.js'

/** A TypeScript type, as the members of a union. */
export type Type = readonly string[]

export interface Property {
  readonly key: string | number
  readonly type: Type
  readonly isOptional?: boolean
}

export function unionText(type: Type): string {
  const members = new Set(type)
  if (members.has('true') && members.has('false')) {
    members.delete('true')
    members.delete('false')
    members.add('boolean')
  }
  return [...members].join(' | ') || 'never'
}

export function objectType(properties: readonly Property[]): string {
  const lines = properties.map(
    ({ key, type, isOptional }) => `${nameText(key)}${isOptional ? '?' : ''}: ${unionText(type)}`,
  )
  return lines.length === 0 ? '{}' : `{ ${lines.join('; ')} }`
}
