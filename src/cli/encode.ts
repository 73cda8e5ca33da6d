import { prefixOf } from '../bits/fault.js'
import type { CodecIssue } from '../bits/issue.js'
import type { CodecOptions } from '../bits/options.js'
import { fromJson, toJson } from '../json/index.js'
import type { Codec } from '../runtime/codec.js'
import { versionedOptions } from '../schema/frames.js'
import { command } from './command.js'
import { DEFINITION_HELP, loadDefinition } from './definition.js'
import { Failure, WrongCall } from './failure.js'
import { readInput } from './input.js'
import { JsonDocument } from './json-text/document.js'
import { lossesOf } from './losses.js'
import { isStandardOutput, writeOutput } from './output.js'
import { codecOptionsOf, PAYLOAD_OPTIONS, withOptionNames } from './payload.js'
import { report } from './terminal.js'

const MAX_JSON_BYTES = 2 ** 30
const MAX_WARNINGS = 10

export const encode = command({
  summary: 'Turn JSON back into a binary file',
  operands: ['DEFINITION', 'FILE.json'],
  options: {
    output: { short: 'o', value: 'OUT', help: 'Where to write, or - for standard output. Required' },
    exact: { help: 'Fail if the codec would round, clamp or drop a value' },
    ...PAYLOAD_OPTIONS,
  },
  details: `The bytes are read back before they are written, and each value that the codec has rounded,
clamped or dropped gets a warning. An existing file is replaced whole, or not at all.

${DEFINITION_HELP}`,
  examples: [
    'bitloom encode gvas save.json -o Slot1.sav',
    'bitloom encode src/save.ts#Save save.json -o old.bin --payload-version 2 --exact',
  ],
  async run([definition, file], given, terminal) {
    const { output } = given
    if (output === undefined) throw new WrongCall('encode needs -o OUT, or -o - for standard output')
    if (isStandardOutput(output) && terminal.stdout.isTerminal)
      throw new WrongCall('a terminal cannot show binary data: give -o a file, or pipe the output')
    const options = codecOptionsOf(given)
    const { forJson } = await loadDefinition(definition)
    const document = new JsonDocument(await readInput(file, options.maxBytes ?? MAX_JSON_BYTES, terminal))
    const json = document.parse()
    const codec = forJson(json)
    const bytes = encodeJson(codec, json, options, document)

    const losses = lossesOf(json, readBack(codec, bytes, options, document), MAX_WARNINGS + 1)
    const warnings = losses.map(({ path, reason }) => `${document.placeOf(path)}: ${prefixOf(path)}${reason}`)
    if (given.exact && warnings[0]) throw new Failure(warnings[0])
    if (warnings.length > MAX_WARNINGS) warnings[MAX_WARNINGS] = 'more values change too'
    await writeOutput(output, bytes, terminal)
    for (const warning of warnings) await report(terminal, 'warning', warning)
  },
})

function encodeJson(
  codec: Codec<unknown>,
  json: unknown,
  options: CodecOptions,
  document: JsonDocument,
): Uint8Array {
  const value = fromJson(codec, json, options)
  const encoded = value._tag === 'Left' ? value : codec.tryEncode(value.right, options)
  if (encoded._tag === 'Left') throw failureIn(document, encoded.left)
  return encoded.right
}

/** The JSON that `decode` would give for these bytes. */
function readBack(
  codec: Codec<unknown>,
  bytes: Uint8Array,
  options: CodecOptions,
  document: JsonDocument,
): unknown {
  const read = codec.decode(bytes, versionedOptions(codec.node, options))
  if (read._tag === 'Left') throw failureIn(document, read.left, ', so the file could not be read back')
  return toJson(codec, read.right, options)
}

function failureIn(document: JsonDocument, issue: CodecIssue, consequence = ''): Failure {
  return new Failure(`${document.placeOf(issue.path)}: ${withOptionNames(issue)}${consequence}`)
}
