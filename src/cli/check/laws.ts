import { callOf } from '../../schema/frames.js'
import type * as Testing from '../../testing/index.js'
import { headedParts, versionsOf } from '../../testing/versions/listed.js'
import { causeOf, codeOf, WrongCall } from '../failure.js'
import { SETTINGS_EXPORT, type Subject } from './subjects.js'

/** Options for `checkLaws` and `checkVersions`. `false` skips one. */
interface Settings {
  readonly laws?: Testing.LawOptions<unknown> | false
  readonly versions?: Testing.VersionCheckOptions<unknown> | false
}

export interface Effort {
  readonly seed: number
  readonly runs: number
}

export interface Verdict {
  /** What was checked or skipped, such as `laws`. */
  readonly done: readonly string[]
  readonly problems: readonly string[]
}

/** Gives the function that runs a subject's laws and versions. */
export async function lawChecker(
  given: unknown,
  subjects: readonly Subject[],
  effort: Effort,
): Promise<(subject: Subject) => Verdict> {
  const settings = settingsOf(given, subjects)
  const { checkLaws, checkVersions } = await loadTesting()
  return ({ name, codec }) => {
    const { laws, versions } = settings.get(name) ?? {}
    const [done, problems]: [string[], string[]] = [[], []]
    const attempt = (label: string, check: () => void): void => {
      try {
        check()
        done.push(label)
      } catch (thrown) {
        const cause = causeOf(thrown)
        const place = `\nOptions go in the module: export const ${SETTINGS_EXPORT} = { ${JSON.stringify(name)}: { laws, versions } }`
        problems.push(cause.includes('{ overrides:') ? cause + place : cause)
      }
    }
    if (laws === false) done.push('laws skipped')
    else attempt('laws', () => checkLaws(codec, { ...effort, ...laws }))

    const { root } = callOf(codec.node)
    const listed = (versions && versions.versions) || versionsOf(root)
    const label =
      listed.length > 0
        ? `version${listed.length > 1 ? 's' : ''} ${listed.join(', ')}`
        : "its parts' versions"
    if (versions === false) done.push('versions skipped')
    else if (listed.length + headedParts(root).length > 0)
      attempt(label, () => checkVersions(codec, { ...effort, ...versions }))
    return { done, problems }
  }
}

function settingsOf(given: unknown, subjects: readonly Subject[]): Map<string, Settings> {
  const settings = new Map(Object.entries((given ?? {}) as Record<string, Settings>))
  for (const [name, each] of settings) {
    if (!subjects.some((subject) => subject.name === name))
      throw new WrongCall(`${SETTINGS_EXPORT} names ${name}, which is not a codec that the module exports`)
    if (
      typeof each !== 'object' ||
      Object.keys(each ?? {}).some((key) => key !== 'laws' && key !== 'versions')
    )
      throw new WrongCall(`${SETTINGS_EXPORT}.${name} must be an object with laws, versions or both`)
  }
  return settings
}

async function loadTesting(): Promise<typeof Testing> {
  try {
    return await import('../../testing/index.js')
  } catch (thrown) {
    if (codeOf(thrown) !== 'ERR_MODULE_NOT_FOUND') throw thrown
    throw new WrongCall('check needs fast-check beside bitloom: npm install --save-dev fast-check')
  }
}
