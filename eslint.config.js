import js from '@eslint/js'
import { defineConfig } from 'eslint/config'
import tseslint from 'typescript-eslint'
import noImportCycles from './lint/no-import-cycles.js'

// From the bottom up. A folder may import from its own row and the rows before it.
const layers = [
  ['bits'],
  ['schema'],
  ['compiler'],
  ['runtime'],
  ['codecs'],
  ['combinators'],
  ['replication'],
  ['inspect', 'json', 'testing', 'interop', 'compiled'],
  ['formats'],
  ['cli'],
]
const peers = { testing: ['fast-check'], interop: ['fp-ts', 'io-ts'], cli: ['node:', 'jiti', 'acorn'] }

const importRules = layers.flatMap((row, height) =>
  row.map((folder) => {
    const forbidden =
      folder === 'formats' ? [...layers.slice(0, 6).flat(), 'cli'] : layers.slice(height + 1).flat()
    const patterns = [
      {
        regex: `^(\\.\\./)+(${forbidden.join('|')})/`,
        message: folder === 'formats' ? 'Formats use the public API alone.' : 'Imports point down.',
      },
      {
        regex: `^(?!${['\\.', ...(peers[folder] ?? [])].join('|')})`,
        allowTypeImports: true,
        message: 'This entry point loads no such package at run time.',
      },
    ]
    return {
      files: [`src/${folder}/**`],
      rules: { '@typescript-eslint/no-restricted-imports': ['error', { patterns }] },
    }
  }),
)

export default defineConfig(
  { ignores: ['dist', 'bench/.build', '**/node_modules'] },
  js.configs.recommended,
  tseslint.configs.strict,
  {
    rules: {
      // Indexing is unchecked in hot loops, where the bounds are established once.
      '@typescript-eslint/no-non-null-assertion': 'off',
      // A function that takes no options looks for them in `arguments`, which keeps them out of its declaration.
      'prefer-rest-params': 'off',
      '@typescript-eslint/no-unused-vars': ['error', { argsIgnorePattern: '^_', ignoreRestSiblings: true }],
    },
  },
  {
    files: ['src/**', 'examples/**/*.ts', 'bench/**/*.ts'],
    rules: { '@typescript-eslint/explicit-module-boundary-types': 'error' },
  },
  {
    files: ['src/**'],
    plugins: { local: { rules: { 'no-import-cycles': noImportCycles } } },
    rules: {
      'local/no-import-cycles': 'error',
      'no-restricted-globals': ['error', 'Buffer', 'process', 'require', 'global', 'setImmediate'],
    },
  },
  { files: ['src/cli/**'], rules: { 'no-restricted-globals': 'off' } },
  {
    // These classes take their internal methods from a cursor, by way of its prototype.
    files: ['src/runtime/bit-reader.ts', 'src/runtime/bit-writer.ts'],
    rules: {
      '@typescript-eslint/no-unsafe-declaration-merging': 'off',
      '@typescript-eslint/no-empty-object-type': 'off',
    },
  },
  importRules,
)
