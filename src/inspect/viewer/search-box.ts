import { byId } from './dom.js'
import { fieldAt, fieldsMatching, parseOffset, parsePath } from './find.js'
import { isSame, type Field, type Tree } from './tree.js'
import { grouped } from './words.js'

/** A search keeps this many matches ahead of the one that is shown. */
const MATCHES_AHEAD = 1000
const MILLISECONDS_BETWEEN_PAUSES = 30

export interface SearchListener {
  readonly onMatch: (field: Field) => void
  /** Gives what to say about it. */
  readonly onOffset: (byte: number) => string
  readonly onLeave: () => void
}

interface Search {
  readonly query: string
  readonly rest: Iterator<Field | undefined, void>
  readonly matches: Field[]
  /** The match to show, as soon as it is found. */
  wanted: number
  shown: Field | undefined
  isDone: boolean
}

/** The box that takes a byte offset, a path or a name. */
export class SearchBox {
  private readonly input: HTMLInputElement
  private readonly status: HTMLElement
  private search: Search | undefined
  private pause: ReturnType<typeof setTimeout> | undefined

  constructor(
    private readonly tree: Tree,
    form: HTMLElement,
    private readonly listener: SearchListener,
  ) {
    this.input = form.querySelector('input')!
    this.status = form.querySelector('output')!
    byId('previous').addEventListener('click', () => this.step(-1))
    form.addEventListener('submit', (event) => {
      event.preventDefault()
      this.step(1)
    })
    this.input.addEventListener('input', () => this.reset())
    this.input.addEventListener('keydown', (event) => {
      if (event.key === 'Escape') listener.onLeave()
      else if (event.key === 'Enter' && event.shiftKey) this.step(-1)
      else return
      event.preventDefault()
    })
  }

  focus(): void {
    this.input.focus()
    this.input.select()
  }

  private reset(): void {
    clearTimeout(this.pause)
    this.search = undefined
    this.status.textContent = ''
  }

  private step(direction: 1 | -1): void {
    const query = this.input.value.trim()
    const offset = parseOffset(query)
    if (offset !== undefined) this.status.textContent = this.listener.onOffset(offset)
    if (offset !== undefined || query === '') return
    if (this.search?.query === query) {
      this.search.wanted += direction
      this.search.shown = undefined
    } else
      this.search = {
        query,
        rest: this.matchesOf(query),
        matches: [],
        wanted: 0,
        shown: undefined,
        isDone: false,
      }
    this.proceed(this.search)
  }

  /** The field at the path comes first. A query that is plainly a path finds nothing else. */
  private *matchesOf(query: string): Generator<Field | undefined, void> {
    const path = parsePath(query)
    const exact = path && fieldAt(this.tree, path)
    if (exact) yield exact
    if (exact && /[.[]/.test(query)) return
    for (const field of fieldsMatching(this.tree, query.replace(/^"(.+)"$/, '$1')))
      if (!field || !isSame(field, exact)) yield field
  }

  private proceed(search: Search): void {
    clearTimeout(this.pause)
    const { matches } = search
    const needsMore = (): boolean =>
      !search.isDone && matches.length < Math.max(search.wanted, 0) + MATCHES_AHEAD
    for (
      const until = performance.now() + MILLISECONDS_BETWEEN_PAUSES;
      needsMore() && performance.now() < until;
    ) {
      const { done, value } = search.rest.next()
      if (value) matches.push(value)
      search.isDone = done === true
    }
    if (search.isDone && matches.length > 0) search.wanted = (search.wanted + matches.length) % matches.length
    else search.wanted = Math.max(search.wanted, 0)
    const match = matches[search.wanted]
    if (match && !search.shown) this.listener.onMatch((search.shown = match))
    const count = `${grouped(search.wanted + 1)} of ${grouped(matches.length)}${search.isDone ? '' : '+'}`
    this.status.textContent = match ? count : search.isDone ? 'No match' : 'Searching…'
    if (needsMore()) this.pause = setTimeout(() => this.proceed(search))
  }
}
