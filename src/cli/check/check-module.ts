import { counted } from '../../bits/fault.js'
import { fingerprintOf } from '../../replication/versioning/fingerprint.js'
import { Failure, WrongCall } from '../failure.js'
import { loadModule } from '../module.js'
import { print } from '../output.js'
import { paint, type Colour, type Terminal } from '../terminal.js'
import { changesTo, type Change } from './changes.js'
import { lawChecker, type Effort } from './laws.js'
import { ANY_VERSION, layoutsOf, type Layouts } from './layouts.js'
import { lockPathOf, readLock, writeLock, type Lock } from './lock-file.js'
import { outline, type OutlineRow } from './outline.js'
import { SETTINGS_EXPORT, subjectsOf } from './subjects.js'

export interface CheckSettings {
  readonly effort: Effort
  /** What may happen to the lock file: nothing, additions, or any change. */
  readonly mode: 'frozen' | 'add' | 'update'
  readonly lockPath: string | undefined
}

const MAX_DIFF_LINES = 40
const DIFF_COLOURS: Readonly<Record<string, Colour>> = { '-': 'red', '+': 'green' }

/** Prints a few lines for each subject, and throws a `Failure` at the end if any failed. */
export async function checkModule(path: string, settings: CheckSettings, terminal: Terminal): Promise<void> {
  const { effort, mode, lockPath = lockPathOf(path) } = settings
  const { exports } = await loadModule(path)
  const subjects = subjectsOf(exports)
  if (subjects.length === 0) throw new WrongCall(`${path} exports no codec, component or protocol`)
  const checkLaws = await lawChecker(exports[SETTINGS_EXPORT], subjects, effort)
  const locked = await readLock(lockPath, terminal)

  const current = new Map<string, Layouts>()
  const [unlawful, changed]: [string[], string[]] = [[], []]
  const conclude = async (
    name: string,
    done: readonly string[],
    problems: readonly string[],
    changes: readonly Change[],
    notes: readonly string[],
  ): Promise<void> => {
    if (problems.length > 0) unlawful.push(name)
    if (changes.length > 0) changed.push(name)
    const hasFailed = problems.length > 0 || (changes.length > 0 && mode !== 'update')
    const mark = paint(hasFailed ? 'FAIL' : 'ok  ', hasFailed ? 'red' : 'green', terminal, 'stdout')
    const details = [
      ...problems.flatMap((each) => each.split('\n')),
      ...changes.flatMap((each) => changeLines(each, terminal)),
      ...notes,
    ]
    const summary = hasFailed || done.length === 0 ? '' : `: ${done.join('; ')}`
    await print(`${[`${mark} ${name}${summary}`, ...details].join('\n     ')}\n`, terminal)
  }
  for (const subject of subjects) {
    const { name } = subject
    const { done, problems } = checkLaws(subject)
    const [layouts, before] = [layoutsOf(subject), locked?.get(name)]
    current.set(name, layouts)
    const changes = before ? changesTo(subject, layouts, before) : []
    await conclude(name, done, problems, changes, [
      ...(locked ? additions(layouts, before) : []),
      ...blindSpots(layouts),
    ])
  }
  for (const name of locked?.keys() ?? [])
    if (!current.has(name))
      await conclude(name, [], [], [{ headline: 'the export was removed', diff: [] }], [])

  if (unlawful.length > 0)
    throw new Failure(`${counted(unlawful.length, 'codec')} failed: ${unlawful.join(', ')}`)
  if (changed.length > 0 && mode !== 'update')
    throw new Failure(
      `released layouts of ${changed.join(', ')} differ from ${lockPath}: make the change a new version, or accept it with --update`,
    )
  if (locked && isSame(locked, current)) return print(`${lockPath} is up to date\n`, terminal)
  if (mode === 'frozen')
    throw new Failure(
      `${lockPath} is ${locked ? 'out of date' : 'missing'}: run bitloom check ${path} outside CI, and commit it`,
    )
  await writeLock(lockPath, current, terminal)
  await print(`${locked ? 'Updated' : 'Wrote'} ${lockPath}: commit it\n`, terminal)
}

function isSame(a: Lock, b: Lock): boolean {
  return fingerprintOf(Object.fromEntries(a)) === fingerprintOf(Object.fromEntries(b))
}

function changeLines({ headline, diff }: Change, terminal: Terminal): string[] {
  const shown = diff
    .slice(0, MAX_DIFF_LINES)
    .map((line) => `  ${paint(line, DIFF_COLOURS[line[0]!]!, terminal, 'stdout')}`)
  const more = diff.length - shown.length
  return [headline, ...shown, ...(more > 0 ? [`  and ${counted(more, 'more line')}`] : [])]
}

function additions(current: Layouts, locked: Layouts | undefined): string[] {
  if (!locked) return ['the export is new']
  const added = Object.keys(current).filter((version) => version !== ANY_VERSION && !(version in locked))
  return added.map((version) => `version ${version} is new`)
}

/** The parts whose bits a function decides, so that the lock cannot vouch for them. */
function blindSpots(layouts: Layouts): string[] {
  const hidden = Object.values(layouts).flatMap((layout) =>
    outline(layout).filter((row, index, rows) => isHidden(row, rows[index + 1])),
  )
  const places = [...new Set(hidden.map(({ path, type }) => `${path || 'the whole'} (${type})`))]
  if (places.length === 0) return []
  const more = places.length > 3 ? ` and ${places.length - 3} more` : ''
  return [`the lock cannot see inside ${places.slice(0, 3).join(', ')}${more}`]
}

function isHidden({ path, type, settings }: OutlineRow, next: OutlineRow | undefined): boolean {
  // Where its choice is known, that is the next row. The items of `arrayWithState` are such a choice too.
  if (type === 'withContext') return next?.path !== path
  // The `rest` of `withRest` is the library's own, and always the bytes that are left.
  return type === 'bind' || (type === 'custom' && !settings.includes('name="rest"'))
}
