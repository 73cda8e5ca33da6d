interface EntryPoint {
  /** The packages that it loads at run time. */
  loads: string[]
  /** An expression that is both JavaScript and TypeScript. `core` is `bitloom`, and `entry` this entry point. */
  use: string
  /** The expression's type, and its value as JSON. */
  type: string
  gives: unknown
}

export const entryPoints: Record<string, EntryPoint> = {
  bitloom: {
    loads: [],
    use: 'entry.struct({ id: entry.u16, name: entry.string() }).decodeOrThrow(Uint8Array.of(2, 1, 1, 97))',
    type: '{ id: number; name: string }',
    gives: { id: 258, name: 'a' },
  },
  'bitloom/replication': {
    loads: [],
    use: 'entry.versioned([1, 2], core.u16, { header: core.u8 }).decodeOrThrow(Uint8Array.of(2, 2, 1))',
    type: 'number',
    gives: 258,
  },
  'bitloom/testing': {
    loads: ['fast-check'],
    use: "(entry.checkLaws(core.u8, { runs: 5 }), typeof entry.arbitrary(core.u8).generate === 'function')",
    type: 'boolean',
    gives: true,
  },
  'bitloom/testing/network': {
    loads: [],
    use: 'entry.simulatedNetwork().channel().receive().length',
    type: 'number',
    gives: 0,
  },
  'bitloom/standard-schema': {
    loads: [],
    use: "[255, 256].map((input) => 'issues' in entry.toStandardSchema(core.u8)['~standard'].validate(input))",
    type: 'boolean[]',
    gives: [false, true],
  },
  'bitloom/io-ts': {
    loads: ['fp-ts', 'io-ts'],
    use: '[255, 256].map((input) => entry.toType(core.u8).decode(input)._tag)',
    type: "('Left' | 'Right')[]",
    gives: ['Right', 'Left'],
  },
  'bitloom/fp-ts': {
    loads: ['fp-ts'],
    use: 'entry.option(core.u8).decodeOrThrow(Uint8Array.of(15, 0))',
    type: "{ readonly _tag: 'None' } | { readonly _tag: 'Some'; readonly value: number }",
    gives: { _tag: 'Some', value: 7 },
  },
  'bitloom/inspect': {
    loads: [],
    use: "entry.formatTrace(entry.trace(core.struct({ health: core.u8 }), Uint8Array.of(7))).includes('health')",
    type: 'boolean',
    gives: true,
  },
  'bitloom/json': {
    loads: [],
    use: 'JSON.stringify(entry.toJson(core.struct({ id: core.u64 }), { id: 7n }))',
    type: 'string',
    gives: '{"id":"7"}',
  },
  'bitloom/formats/unreal': {
    loads: [],
    use: 'entry.fString.decodeOrThrow(Uint8Array.of(2, 0, 0, 0, 97, 0))',
    type: 'string',
    gives: 'a',
  },
  'bitloom/formats/gridmate': {
    loads: [],
    use: "entry.marshalers({ endian: 'big' }).vlqU32.decodeOrThrow(Uint8Array.of(0xac, 4))",
    type: 'number',
    gives: 300,
  },
  'bitloom/formats/gvas': {
    loads: [],
    use: "entry.property({ Gold: { type: 'IntProperty', value: 7 } }, 'Gold', 'IntProperty').value",
    type: 'number',
    gives: 7,
  },
  // It comes last, because it ends code generation.
  'bitloom/compiled/v1': {
    loads: [],
    use: "typeof entry.useCompiled === 'function'",
    type: 'boolean',
    gives: true,
  },
}
