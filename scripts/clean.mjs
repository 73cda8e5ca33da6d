// tsc leaves the output of a source that has moved or gone, and it would be packed.
import { rmSync } from 'node:fs'

rmSync('dist', { recursive: true, force: true })
