import { combineSuites } from '../../harness/combine.js'
import type { Suite } from '../../harness/suite.js'
import { gvasSaves } from './gvas.js'
import { largeFiles } from './large.js'
import { nbt } from './nbt.js'
import { pointers } from './pointers.js'
import { typedArrays } from './typed-arrays.js'

export const suite: Suite = combineSuites([largeFiles, gvasSaves, nbt, typedArrays, pointers])
