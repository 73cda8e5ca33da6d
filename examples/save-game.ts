// One codec that opens all three versions of a game's saves, and writes the newest.
// Version 2 changed single fields. Version 3 changed the shape, so it has a migration.
import { array, enumeration, imap, magic, mapOf, string, struct, u16, u8, varuint, type Infer } from 'bitloom'
import { byVersion, decodeVersioned, removed, since, versioned } from 'bitloom/replication'

const header = struct({ magic: magic('SAVE'), version: u8 }).pipe(
  imap(
    ({ version }) => version,
    (version) => ({ version }),
  ),
)

const name = string({ maxLength: 32 })
const difficulty = enumeration(['easy', 'normal', 'hard'], { tag: u8 })

const EarlySave = struct({
  name,
  gold: byVersion(u8, { 2: u16 }),
  lives: removed(2, u8, { default: 3 }),
  difficulty: since(2, difficulty, { default: 'normal' }),
  // An item's id, once for each that the hero carries.
  items: array(u8, { maxLength: 64 }),
})

const StackedSave = struct({
  hero: struct({ name, copper: varuint }),
  difficulty,
  // How many the hero carries, by id.
  inventory: mapOf(u16, u8),
})

export const SaveGame = versioned([1, 2], EarlySave, { header }).migrate(3, StackedSave, {
  up({ name, gold, difficulty, items }) {
    const inventory = new Map<number, number>()
    for (const id of items) inventory.set(id, (inventory.get(id) ?? 0) + 1)
    return { hero: { name, copper: gold * 100 }, difficulty, inventory }
  },
  // For players who go back to an older release. Whatever else is too large fails in the old layout.
  down({ hero: { name, copper }, difficulty, inventory }, refuse) {
    if (copper % 100 !== 0) refuse('old saves hold only whole gold', ['hero', 'copper'])
    const items = [...inventory].flatMap(([id, count]) => Array<number>(count).fill(id))
    return { name, gold: copper / 100, difficulty, items }
  },
})
export type SaveGame = Infer<typeof SaveGame>

/** The file in the newest version, which is the same array if it already was. */
export function upgrade(file: Uint8Array): Uint8Array {
  const read = decodeVersioned(SaveGame, file)
  if (read._tag === 'Left') throw new Error(`This save cannot be opened: ${read.left.message}`)
  const { value, version } = read.right
  return version === SaveGame.versions.at(-1) ? file : SaveGame.encode(value)
}
