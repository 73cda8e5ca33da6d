import { button, element, hasModifier, scrollToShow } from './dom.js'
import { BYTE_WIDTH, headings, line, overlaps, type Mode, type Scene } from './lines.js'
import { topOf, type Owners } from './owners.js'
import type { Field, Tree } from './tree.js'
import { quantity, storedOf } from './words.js'

const LINE_HEIGHT = 22
/** Browsers limit an element's height. Beyond this, a pixel of the scroll bar stands for several. */
const MAX_SCROLL_HEIGHT = 8_000_000

export interface BytesListener {
  readonly onSelect: (field: Field) => void
  readonly onPoint: (field: Field | undefined) => void
  readonly onEnter: () => void
  /** To leave a content for the bytes that it was stored as. */
  readonly onLeave: (content: Field) => void
}

/** The payload or one content, as hex or as bits. Only the lines in view exist. */
export class BytesView {
  private readonly title = element('h2')
  private readonly leave = button('Stored bytes', () => this.listener.onLeave(this.top))
  private readonly modes = {
    hex: button('Hex', () => this.setMode('hex')),
    bits: button('Bits', () => this.setMode('bits')),
  }
  private readonly headings = element('div')
  private readonly lines = element('div')
  private readonly window = element('div', 'window', this.lines)
  private readonly spacer = element('div', '', this.window)
  private readonly scroller = element('div', '', this.spacer)
  private mode: Mode
  private selected: Field
  /** The bit that the keyboard is at. */
  private cursor = 0
  private bytesPerLine = 1
  /** In pixels, as if all the lines existed. */
  private scrolled = 0
  /** The scroll bar's position that stands for `scrolled`. */
  private barPosition = 0
  private ownerOf: Scene['ownerOf'] = () => undefined

  constructor(
    private readonly tree: Tree,
    private readonly owners: Owners,
    private readonly container: HTMLElement,
    private readonly listener: BytesListener,
  ) {
    const { scroller } = this
    this.selected = tree.root
    this.mode = tree.outline.shapes.every(({ gap = 0, tail = 0 }) => gap % 8 === 0 && tail % 8 === 0)
      ? 'hex'
      : 'bits'
    Object.assign(scroller, { id: 'bytes', tabIndex: 0 })
    scroller.setAttribute('role', 'application')
    scroller.setAttribute('aria-label', 'Bytes. The arrow keys move, and Enter goes to the field.')
    const toolbar = element('div', 'toolbar', this.title, this.leave, this.modes.hex, this.modes.bits)
    container.append(toolbar, this.headings, scroller)
    scroller.addEventListener('scroll', () => this.onScroll())
    scroller.addEventListener('wheel', (event) => this.onWheel(event), { passive: false })
    scroller.addEventListener('keydown', (event) => this.onKey(event))
    scroller.addEventListener('click', (event) => this.onClick(bitAt(event)))
    scroller.addEventListener('mouseover', (event) => listener.onPoint(this.ownerOf(bitAt(event))))
    scroller.addEventListener('mouseleave', () => listener.onPoint(undefined))
    new ResizeObserver(() => this.show(this.selected, this.cursor)).observe(scroller)
  }

  /** The root or the content whose bytes are shown. */
  get top(): Field {
    return topOf(this.selected)
  }

  get bitCount(): number {
    return this.tree.sources[this.selected.source]!.length * 8
  }

  /** Lights up a field, and scrolls to its start or to another of its bits. */
  show(field: Field, bit?: number): void {
    if (field.source !== this.selected.source) this.scrolled = 0
    this.selected = field
    this.cursor = bit ?? field.start
    this.layOut()
    const topOfLine = (at: number): number => Math.floor(at / 8 / this.bytesPerLine) * LINE_HEIGHT
    const start = topOfLine(this.cursor)
    const end = topOfLine(bit ?? Math.max(field.end - 1, field.start)) + LINE_HEIGHT
    this.scrollTo(scrollToShow(this.scrolled, this.scroller.clientHeight, start, end))
  }

  /** Puts the cursor on a bit, and selects the field that has it. Gives whether there is one. */
  moveTo(bit: number): boolean {
    const owner = this.owners.at(this.top, bit)
    this.show(owner ?? this.selected, bit)
    if (owner) this.listener.onSelect(owner)
    return owner !== undefined
  }

  focus(): void {
    this.scroller.focus()
  }

  /** Underlines a field's bits. */
  point(field: Field | undefined): void {
    const isHere = field?.source === this.selected.source
    for (const { classList, dataset } of this.lines.querySelectorAll('b'))
      classList.toggle('pointed', isHere && overlaps(field, Number(dataset.bit), Number(dataset.end)))
  }

  private setMode(mode: Mode): void {
    this.mode = mode
    this.show(this.selected, this.cursor)
  }

  private get offsetDigits(): number {
    return Math.max((this.bitCount / 8).toString(16).length, 2)
  }

  private get lineCount(): number {
    const { bitCount, bytesPerLine } = this
    const stopsAtEnd = this.tree.outline.stops[this.selected.source] === bitCount
    return Math.ceil((bitCount / 8 + (stopsAtEnd ? 1 : 0)) / bytesPerLine)
  }

  /** How far the lines can scroll, and how many pixels of that a pixel of the scroll bar stands for. */
  private get travel(): { most: number; scale: number } {
    const { clientHeight } = this.scroller
    const most = Math.max(this.lineCount * LINE_HEIGHT - clientHeight, 0)
    return { most, scale: Math.max(most / (MAX_SCROLL_HEIGHT - clientHeight), 1) }
  }

  private layOut(): void {
    const { top, mode, scroller, container, offsetDigits } = this
    const size = quantity(this.bitCount / 8, 'byte')
    const transform = top.parent && storedOf(this.tree, top).shape.type
    const heading = element('span', '', top.parent ? `Inside ${transform} ` : 'Payload ')
    this.title.replaceChildren(heading, element('i', '', size))
    this.leave.hidden = !top.parent
    for (const [name, each] of Object.entries(this.modes))
      each.setAttribute('aria-pressed', String(name === mode))

    const ruler = this.headings.appendChild(
      element('div', 'line', element('i'), element('i'), element('i', '', '0')),
    )
    const columns = (scroller.clientWidth - 24) / ruler.lastElementChild!.getBoundingClientRect().width
    ruler.remove()
    const fitting = (columns - offsetDigits - 6 + (mode === 'bits' ? 2 : 0)) / BYTE_WIDTH[mode]
    this.bytesPerLine = [16, 8, 4, 2].find((count) => count <= fitting) ?? 1
    container.style.setProperty('--offset-width', `${offsetDigits + 2}ch`)
    container.style.setProperty(
      '--main-width',
      `${mode === 'hex' ? this.bytesPerLine * 3 : this.bytesPerLine * 9 - 1}ch`,
    )
    this.window.style.height = `${scroller.clientHeight}px`
    this.spacer.style.height = `${Math.min(this.lineCount * LINE_HEIGHT, MAX_SCROLL_HEIGHT)}px`
  }

  private scrollTo(pixels: number): void {
    const { most, scale } = this.travel
    this.scrolled = Math.min(Math.max(pixels, 0), most)
    this.scroller.scrollTop = this.scrolled / scale
    this.barPosition = this.scroller.scrollTop
    this.draw()
  }

  /** Nothing scrolls away from under the pointer. */
  private onClick(bit: number): void {
    if (bit < 0) return
    const { scrolled } = this
    this.moveTo(bit)
    this.scrollTo(scrolled)
  }

  private onScroll(): void {
    if (this.scroller.scrollTop === this.barPosition) return
    this.barPosition = this.scroller.scrollTop
    this.scrolled = this.barPosition * this.travel.scale
    this.draw()
  }

  /** Through a scaled scroll bar, the wheel would skip lines. */
  private onWheel(event: WheelEvent): void {
    if (this.travel.scale === 1 || event.ctrlKey) return
    event.preventDefault()
    this.scrollTo(this.scrolled + event.deltaY * (event.deltaMode === 0 ? 1 : LINE_HEIGHT))
  }

  private draw(): void {
    const { tree, selected, mode, bytesPerLine, cursor, offsetDigits, scrolled } = this
    const first = Math.floor(scrolled / LINE_HEIGHT)
    const end = Math.min(Math.ceil((scrolled + this.scroller.clientHeight) / LINE_HEIGHT), this.lineCount)
    const start = first * bytesPerLine * 8
    const owners = this.owners.between(this.top, start, end * bytesPerLine * 8)
    const ownerOf = (this.ownerOf = (bit) => owners[bit - start])
    const scene = {
      tree,
      source: selected.source,
      mode,
      bytesPerLine,
      offsetDigits,
      ownerOf,
      selected,
      cursor,
    }
    this.headings.replaceChildren(headings(scene))
    this.lines.replaceChildren(
      ...Array.from({ length: end - first }, (_, index) => line(scene, first + index)),
    )
    this.lines.style.marginTop = `${first * LINE_HEIGHT - scrolled}px`
  }

  private onKey(event: KeyboardEvent): void {
    if (hasModifier(event)) return
    const step = this.mode === 'hex' ? 8 : 1
    const lineBits = this.bytesPerLine * 8
    const pageBits = lineBits * Math.max(Math.floor(this.scroller.clientHeight / LINE_HEIGHT) - 1, 1)
    const moves: Record<string, number> = {
      ...{ ArrowRight: step, ArrowDown: lineBits, PageDown: pageBits, End: Infinity },
      ...{ ArrowLeft: -step, ArrowUp: -lineBits, PageUp: -pageBits, Home: -Infinity },
    }
    if (event.key === 'Enter' || event.key === 'Escape') this.listener.onEnter()
    else if (!Object.hasOwn(moves, event.key)) return
    else this.moveTo(Math.max(Math.min(this.cursor + moves[event.key]!, this.bitCount - step), 0))
    event.preventDefault()
  }
}

/** -1 if the event was not on a cell. */
function bitAt({ target }: Event): number {
  return Number((target as HTMLElement).dataset.bit ?? -1)
}
