import { NAME } from '../html/format.js'
import { hasModifier, scrollToShow } from './dom.js'
import { rowElement, type Range } from './rows.js'
import { lineageOf, type Field, type Tree } from './tree.js'

/** A row opens to no more rows than this. More children are put in ranges. */
const MAX_ROWS = 100
/** At first, groups are opened for as long as there are fewer rows than this. */
const FIRST_ROWS = 60
/** A longer list starts closed. */
const FIRST_ITEMS = 32

/** A field, or a range of one field's children. */
interface Row {
  readonly field: Field
  readonly range: Range | undefined
  readonly parent: Row | undefined
  readonly level: number
  readonly element: HTMLElement
  /** Set while it is open. */
  children: Row[] | undefined
}

export interface TreeListener {
  /** For a range, the field is made to span its children. */
  readonly onSelect: (field: Field) => void
  readonly onPoint: (field: Field | undefined) => void
  readonly onEnter: () => void
}

/** The fields as rows, which are made when the row above them is opened. */
export class TreeView {
  private readonly rows = new WeakMap<Element, Row>()
  private readonly root: Row
  private selected: Row

  constructor(
    private readonly tree: Tree,
    private readonly container: HTMLElement,
    private readonly listener: TreeListener,
  ) {
    this.selected = this.root = this.rowOf(tree.root, undefined, undefined)
    container.replaceChildren(this.root.element)
    this.openFirstRows()
    container.addEventListener('click', (event) => this.onClick(event))
    container.addEventListener('keydown', (event) => this.onKey(event))
    container.addEventListener('mouseover', (event) => {
      const row = this.rowAt(event)
      listener.onPoint(row && this.spanOf(row))
    })
    container.addEventListener('mouseleave', () => listener.onPoint(undefined))
  }

  /** Opens the way to a field, and selects its row. */
  show(field: Field): void {
    this.mark(this.rowNearest(field, true))
    this.scrollTo(this.selected)
  }

  open(): void {
    this.expand(this.selected)
  }

  focus(): void {
    this.selected.element.focus({ preventScroll: true })
  }

  /** Shades a field's row, or that of the closed group that it is in. */
  point(field: Field | undefined): void {
    this.container.querySelector('.pointed')?.classList.remove('pointed')
    if (field) this.rowNearest(field, false).element.classList.add('pointed')
  }

  private rowNearest(field: Field, opens: boolean): Row {
    let row = this.root
    for (const { position } of lineageOf(field).slice(1)) {
      do {
        if (opens) this.expand(row)
        const next = row.children?.find(({ range, field }) =>
          range ? position >= range[0] && position < range[1] : field.position === position,
        )
        if (!next) return row
        row = next
      } while (row.range)
    }
    return row
  }

  private openFirstRows(): void {
    const waiting = [this.root]
    for (const row of waiting) {
      if (this.container.childElementCount >= FIRST_ROWS) return
      this.expand(row)
      waiting.push(...(row.children ?? []).filter((child) => this.startsOpen(child)))
    }
  }

  /** Items after the first look like it, and a save's properties say more closed, with their values beside them. */
  private startsOpen({ range, field }: Row): boolean {
    const { shape, index } = field
    if (range || shape.reading !== undefined || (shape.label === undefined && index > 0)) return false
    return this.tree.survey(field).items <= FIRST_ITEMS && this.tree.childAt(field, 0)?.shape.label !== NAME
  }

  private rowOf(field: Field, range: Row['range'], parent: Row | undefined): Row {
    const level = parent ? parent.level + 1 : 0
    const element = rowElement(this.tree, field, range, level)
    const row = { field, range, parent, level, element, children: undefined }
    this.rows.set(element, row)
    return row
  }

  private rowsInside(row: Row): Row[] {
    const { field, range } = row
    if (range) return this.rowsBetween(row, ...range)
    const { count, firstItem, items } = this.tree.survey(field)
    // A list's length and checksum stay outside the ranges, so that those start at round indexes.
    const cuts = items > MAX_ROWS ? [0, firstItem, firstItem + items, count] : [0, count]
    return cuts.slice(1).flatMap((to, at) => this.rowsBetween(row, cuts[at]!, to))
  }

  private rowsBetween(parent: Row, from: number, to: number): Row[] {
    const rows: Row[] = []
    let step = 1
    while (to - from > step * MAX_ROWS) step *= MAX_ROWS
    if (step > 1) {
      for (let at = from; at < to; at += step)
        rows.push(this.rowOf(parent.field, [at, Math.min(at + step, to)], parent))
      return rows
    }
    for (const child of this.tree.children(parent.field, from)) {
      if (child.position >= to) break
      rows.push(this.rowOf(child, undefined, parent))
    }
    return rows
  }

  private expand(row: Row): void {
    if (row.children || !row.field.shape.children) return
    const children = (row.children = this.rowsInside(row))
    children.forEach(({ element }, index) => {
      element.setAttribute('aria-posinset', String(index + 1))
      element.setAttribute('aria-setsize', String(children.length))
    })
    row.element.after(...children.map(({ element }) => element))
    row.element.setAttribute('aria-expanded', 'true')
  }

  private collapse(row: Row): void {
    if (!row.children) return
    for (const child of row.children) {
      this.collapse(child)
      child.element.remove()
    }
    row.children = undefined
    row.element.setAttribute('aria-expanded', 'false')
  }

  private mark(row: Row): void {
    const { container, selected } = this
    const hadFocus = container.contains(document.activeElement)
    selected.element.setAttribute('aria-selected', 'false')
    selected.element.tabIndex = -1
    this.selected = row
    row.element.setAttribute('aria-selected', 'true')
    row.element.tabIndex = 0
    if (hadFocus) this.focus()
  }

  private scrollTo({ element }: Row): void {
    const { container } = this
    const start =
      element.getBoundingClientRect().top - container.getBoundingClientRect().top + container.scrollTop
    container.scrollTop = scrollToShow(
      container.scrollTop,
      container.clientHeight,
      start,
      start + element.offsetHeight,
    )
  }

  private select(row: Row | undefined): void {
    if (!row) return
    this.mark(row)
    this.listener.onSelect(this.spanOf(row))
  }

  private spanOf({ field, range }: Row): Field {
    if (!range) return field
    const [first, last] = [range[0], range[1] - 1].map((position) => this.tree.childAt(field, position)!)
    return first!.shape.place || last!.shape.place ? field : { ...field, start: first!.start, end: last!.end }
  }

  private rowAt({ target }: Event): Row | undefined {
    const found = (target as Element).closest('.row')
    return found ? this.rows.get(found) : undefined
  }

  /** A click opens a group. Only one on its triangle closes it. Nothing scrolls away from under the pointer. */
  private onClick(event: MouseEvent): void {
    const row = this.rowAt(event)
    if (row?.children && (event.target as Element).matches('.twisty')) this.collapse(row)
    else if (row) this.expand(row)
    this.select(row)
  }

  private onKey(event: KeyboardEvent): void {
    if (hasModifier(event)) return
    const { selected: row, container } = this
    const move = (steps: number): void => {
      const all = [...container.children]
      const index = Math.min(Math.max(all.indexOf(row.element) + steps, 0), all.length - 1)
      this.select(this.rows.get(all[index]!))
    }
    const page = Math.max(Math.floor(container.clientHeight / row.element.offsetHeight) - 2, 1)
    const actions: Record<string, () => void> = {
      ArrowDown: () => move(1),
      ArrowUp: () => move(-1),
      PageDown: () => move(page),
      PageUp: () => move(-page),
      End: () => move(Infinity),
      Home: () => move(-Infinity),
      ArrowRight: () => (row.children ? move(1) : this.expand(row)),
      ArrowLeft: () => (row.children ? this.collapse(row) : this.select(row.parent)),
      ' ': () => (row.children ? this.collapse(row) : this.expand(row)),
      Enter: this.listener.onEnter,
    }
    if (!Object.hasOwn(actions, event.key)) return
    event.preventDefault()
    actions[event.key]!()
    this.scrollTo(this.selected)
  }
}
