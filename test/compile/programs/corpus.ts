import { definitions } from '../../corpus/definitions/index.js'
import { frozen } from '../../corpus/frozen.js'
import { hexOf } from '../../corpus/payloads.js'
import type { Scenes } from '../observe.js'

export const subjects = Object.values(definitions).map(({ subject }) => subject)

export const scenes: Scenes = Object.fromEntries(
  Object.entries(definitions).map(([name, { write, read }]) => [
    name,
    () => {
      const payloads = write()
      return { payloads: payloads.map(hexOf), value: frozen(read(payloads)) }
    },
  ]),
)
