import { isCodecError } from '../bits/fault.js'
import type { CodecOptions } from '../bits/options.js'
import { toJson } from '../json/index.js'
import { decodeVersioned } from '../replication/versioning/decode.js'
import type { Codec } from '../runtime/codec.js'
import { command } from './command.js'
import { DEFINITION_HELP, loadDefinition } from './definition.js'
import { Failure } from './failure.js'
import type { Input } from './input.js'
import { printJson } from './json-text/print.js'
import { writeOutput } from './output.js'
import { codecOptionsOf, decodingFailure, PAYLOAD_OPTIONS, readPayload, withOptionNames } from './payload.js'
import { report } from './terminal.js'

export const decode = command({
  summary: 'Turn a binary file into JSON',
  operands: ['DEFINITION', 'FILE'],
  options: {
    output: { short: 'o', value: 'OUT.json', help: 'Where to write. Default: standard output' },
    ...PAYLOAD_OPTIONS,
  },
  details: `Edit the JSON, and encode turns it back. There is a warning if that would change the file
even without an edit, as for a file in an older version.

${DEFINITION_HELP}`,
  examples: [
    'bitloom decode gvas Slot1.sav -o save.json',
    'bitloom decode src/save.ts#Save old.bin --payload-version 2',
    'gunzip < level.gz | bitloom decode level.ts - | jq .name',
  ],
  async run([definition, file], given, terminal) {
    const options = codecOptionsOf(given)
    const { forFile } = await loadDefinition(definition)
    const input = await readPayload(file, options, terminal)
    const { json, warning } = convert(forFile(input.bytes, options), input, options)
    await writeOutput(given.output ?? '-', printJson(json), terminal)
    if (warning) await report(terminal, 'warning', warning)
  },
})

function convert(
  codec: Codec<unknown>,
  input: Input,
  options: CodecOptions,
): { json: unknown; warning?: string } {
  const read = decodeVersioned(codec, input.bytes, options)
  if (read._tag === 'Left') throw decodingFailure(input, read.left)
  const { value, version } = read.right
  const givesInput = (version: number | undefined): boolean => {
    const written = codec.tryEncode(value, { ...options, version })
    return written._tag === 'Right' && input.bytes.equals(written.right)
  }
  try {
    // A payload's own header outranks the option.
    const json = toJson(codec, value, options.version === undefined ? options : { ...options, version })
    if (givesInput(options.version)) return { json }
    const warning =
      version !== options.version && givesInput(version)
        ? `${input.name} is in version ${version}: to keep it so, encode with --payload-version ${version}`
        : `encoding this JSON will not give the very bytes of ${input.name}: the definition skips or rewrites some`
    return { json, warning }
  } catch (thrown) {
    throw isCodecError(thrown) ? new Failure(`${input.name}: ${withOptionNames(thrown)}`) : thrown
  }
}
