import type { Ambient } from '../../bits/ambient.js'
import { audienceOf, isVisible } from './audience.js'
import type { ComponentField, Recipient } from './definition.js'
import { perLayout, wordsFor } from './layout.js'
import { SnapshotFormat } from './snapshot.js'

/** What one kind of recipient is sent. */
export interface RecipientPlan {
  readonly visible: Int32Array
  readonly initial: SnapshotFormat
}

/** What all the senders of a component share. */
export interface SendPlan {
  readonly updated: SnapshotFormat
  readonly always: Int32Array
  readonly restricted: Int32Array
  readonly owner: RecipientPlan
  readonly others: RecipientPlan
  /** Scratch for the mask of the update being written, during which no user's code runs. */
  readonly mask: Int32Array
}

export const sendPlanOf = /* @__PURE__ */ perLayout((layout, ambient): SendPlan => {
  const maskOf = (test: (field: ComponentField) => boolean): Int32Array => {
    const mask = new Int32Array(wordsFor(layout.fields.length))
    layout.fields.forEach((field, bit) => (mask[bit >>> 5]! |= Number(test(field)) << bit))
    return mask
  }
  const planFor = (recipient: Recipient): RecipientPlan => {
    const sees = (field: ComponentField): boolean => isVisible(field, audienceOf(recipient, 'createSender'))
    return { visible: maskOf(sees), initial: new SnapshotFormat(layout, ambient, sees) }
  }
  return {
    updated: new SnapshotFormat(layout, ambient, ({ condition }) => condition !== 'initialOnly'),
    always: maskOf(({ condition }) => condition === 'always'),
    restricted: maskOf(({ target }) => target !== 'all'),
    owner: planFor('owner'),
    others: planFor('others'),
    mask: maskOf(() => false),
  }
}, settingsOf)

/** A key for the settings that are compiled into a snapshot's direct function. */
function settingsOf({ version, maxDepth, maxItems, maxEmptyItems }: Ambient): string {
  return `${version} ${maxDepth} ${maxItems} ${maxEmptyItems}`
}
