import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { runProgram } from './programs.js'

/**
 * Gives what the `test` handler of the module `main` prints. It may import the given `files` of `folder`, and has no
 * Node APIs and no network.
 */
export function runInWorkerd(folder: string, files: string[], main: string) {
  writeFileSync(join(folder, 'worker.js'), main)
  const modules = ['worker.js', ...files].map((name) => `(name = "${name}", esModule = embed "${name}")`)
  writeFileSync(
    join(folder, 'worker.capnp'),
    `using Workerd = import "/workerd/workerd.capnp";
    const config :Workerd.Config = (services = [
      (name = "corpus", worker = (modules = [${modules}], compatibilityDate = "2025-06-01")),
      (name = "internet", network = (allow = [])),
    ]);`,
  )
  return runProgram(folder, 'workerd', 'test', 'worker.capnp')
}
