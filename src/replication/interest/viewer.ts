import { show } from '../../bits/fault.js'
import type { Link } from '../world/api/server.js'
import { CHUNK_SHIFT, hasSlot, grown, lowestBit, setSlot } from '../world/masks.js'
import type { Viewpoint } from './api.js'
import type { Positions } from './positions.js'

/** What the grid keeps for one link. */
export class Viewer {
  viewpoints: readonly Viewpoint[] = []
  /** The slots of the entities that the link owns. */
  readonly owned: number[] = []
  /** Masks by chunk: what the grid has shown it. */
  shown = new Int32Array(0)
  private isNew = true

  constructor(
    readonly link: Link,
    private readonly positions: Positions,
  ) {}

  /** Takes the answer of the game's `view`. It is copied, since the game may use one object for all links. */
  setViewpoints(view: Viewpoint | readonly Viewpoint[] | undefined, report: (problem: string) => void): void {
    if (view === undefined) return
    const list = (Array.isArray(view) ? view : [view]) as readonly Viewpoint[]
    for (const viewpoint of list) {
      if (isViewpoint(viewpoint)) continue
      const rule = 'must have a finite x and y, and a radius of at least 0'
      return report(`the view of ${show(this.link.name)} ${rule}, got ${describe(viewpoint)}`)
    }
    this.viewpoints = list.map(({ x, y, radius }) => ({ x, y, radius }))
  }

  /** Makes room for new slots, and forgets the earlier entities of those that were replaced. */
  ensureCapacity(chunks: number): void {
    if (this.shown.length < chunks) this.shown = grown(this.shown, chunks)
    for (const slot of this.positions.replaced) setSlot(this.shown, slot, false)
  }

  /** Makes the link see exactly these of the grid's entities, and clears `wanted` for the next link. */
  apply(wanted: Int32Array): void {
    const { shown } = this
    for (let chunk = 0; chunk < shown.length; chunk++) {
      const mask = wanted[chunk]!
      wanted[chunk] = 0
      if (mask === shown[chunk]) continue
      for (let rest = mask ^ shown[chunk]!; rest !== 0; rest &= rest - 1)
        this.setVisible((chunk << CHUNK_SHIFT) | lowestBit(rest), (mask & rest & -rest) !== 0)
      shown[chunk] = mask
    }
    // A link that was opened with `visible: 'all'` sees what the grid has never shown it.
    const { entities, replaced } = this.positions
    for (const slot of this.isNew ? entities.keys() : replaced)
      if (!hasSlot(shown, slot)) this.setVisible(slot, false)
    this.isNew = false
  }

  private setVisible(slot: number, isVisible: boolean): void {
    const { link } = this
    const entity = this.positions.entities[slot]
    if (!entity || link.sees(entity.id) === isVisible) return
    if (isVisible) link.show(entity.id)
    else link.hide(entity.id)
  }
}

function isViewpoint(value: Viewpoint | undefined): boolean {
  if (!value) return false
  const { x, y, radius } = value
  return Number.isFinite(x) && Number.isFinite(y) && typeof radius === 'number' && radius >= 0
}

function describe(value: Viewpoint | undefined): string {
  if (!value || typeof value !== 'object') return show(value)
  return `x: ${show(value.x)}, y: ${show(value.y)}, radius: ${show(value.radius)}`
}
