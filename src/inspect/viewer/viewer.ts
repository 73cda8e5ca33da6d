import { BytesView } from './bytes-view.js'
import { showDetails } from './details.js'
import { button, byId, hasModifier } from './dom.js'
import { Owners } from './owners.js'
import { SearchBox } from './search-box.js'
import { TreeView } from './tree-view.js'
import type { Field, Tree } from './tree.js'
import { grouped, linkOf, storedOf } from './words.js'

/** Keeps the tree, the bytes and the details on one selected field. */
export class Viewer {
  private readonly treeView: TreeView
  private readonly bytesView: BytesView
  private readonly searchBox: SearchBox
  private selected: Field
  /** The fields that were left by following a pointer or looking inside a transform. */
  private readonly trail: Field[] = []

  constructor(private readonly tree: Tree) {
    this.selected = tree.root
    this.treeView = new TreeView(tree, byId('tree'), {
      onSelect: (field) => {
        this.bytesView.show(field)
        this.describe(field)
      },
      onPoint: (field) => this.bytesView.point(field),
      onEnter: () => this.bytesView.focus(),
    })
    this.bytesView = new BytesView(tree, new Owners(tree), byId('source'), {
      onSelect: (field) => {
        this.treeView.show(field)
        this.describe(field)
      },
      onPoint: (field) => {
        this.treeView.point(field)
        this.bytesView.point(field)
      },
      onEnter: () => this.treeView.focus(),
      onLeave: (content) => this.jumpTo(storedOf(tree, content)),
    })
    this.searchBox = new SearchBox(tree, byId('find'), {
      onMatch: (field) => this.select(field),
      onOffset: (byte) => this.goToOffset(byte),
      onLeave: () => this.treeView.focus(),
    })
    document.addEventListener('keydown', (event) => this.onKey(event))
    this.select(tree.root)
    const problem = document.getElementById('problem')
    problem?.addEventListener('click', () => this.showStop())
    if (problem) this.showStop()
  }

  private select(field: Field, bit?: number): void {
    this.treeView.show(field)
    this.bytesView.show(field, bit)
    this.describe(field)
  }

  private describe(field: Field): void {
    this.selected = field
    const link = linkOf(this.tree, field)
    const actions = [
      ...(link
        ? [button(link.shape.place === 'content' ? 'Look inside' : 'Follow', () => this.follow())]
        : []),
      ...(this.wayBack() ? [button('Back', () => this.goBack())] : []),
    ]
    showDetails(byId('details'), this.tree, field, actions)
  }

  /** The button that was pressed is gone afterwards, so the tree takes the focus. */
  private jumpTo(field: Field): void {
    this.select(field)
    if (document.activeElement?.id !== 'bytes') this.treeView.focus()
  }

  private follow(): void {
    const link = linkOf(this.tree, this.selected)
    if (!link) return
    this.trail.push(this.selected)
    this.jumpTo(link)
    this.treeView.open()
  }

  /** Where the last jump began, or else the pointer or transform that leads here. */
  private wayBack(): Field | undefined {
    let field: Field | undefined = this.selected
    while (field && !(field.shape.place && field.shape.label !== '(unreferenced)')) field = field.parent
    return this.trail.at(-1) ?? field?.parent
  }

  private goBack(): void {
    const field = this.wayBack()
    this.trail.pop()
    if (field) this.jumpTo(field)
  }

  private goToOffset(byte: number): string {
    const { bitCount, top } = this.bytesView
    if (byte * 8 >= bitCount)
      return `Only ${grouped(bitCount / 8)} bytes${top.parent ? ' in this content' : ''}`
    if (!this.bytesView.moveTo(byte * 8)) return 'Not read'
    return top.parent ? 'In this content' : ''
  }

  private showStop(): void {
    const { tree } = this
    const innermost = (field: Field): Field => {
      const [next] = tree.children(field, 0, ({ stopped }) => stopped !== undefined)
      return next ? innermost(next) : field
    }
    const field = innermost(tree.root)
    this.select(field, tree.outline.stops[field.source])
  }

  private onKey(event: KeyboardEvent): void {
    if (hasModifier(event) || event.target instanceof HTMLInputElement) return
    const key = event.key.toLowerCase()
    if (key === '/') this.searchBox.focus()
    else if (key === 'f') this.follow()
    else if (key === 'b' || key === 'backspace') this.goBack()
    else return
    event.preventDefault()
  }
}
