/**
 * The properties that lead from a node to every node inside it, by way of arrays, fields, cases and length rules.
 * Unlike its children, these include the parts that hold none of its value: tags, lengths, headers and checksums.
 */
export const PART_KEYS = [
  'child',
  'item',
  'fields',
  'known',
  'cases',
  'offset',
  'size',
  'branches',
  'node',
  'length',
  'stored',
  'tag',
  'prefix',
  'sum',
  'header',
] as const
