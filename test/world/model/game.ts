import {
  bool,
  bytes,
  f32,
  optional,
  quantized,
  quatSmallest3,
  string,
  struct,
  u16,
  u32,
  u8,
  tagged,
  vec3,
} from 'bitloom'
import {
  component,
  entityId,
  initialOnly,
  keyedList,
  nonOwner,
  onChange,
  ownerOnly,
  priority,
  protocol,
  since,
  teamOnly,
  unreliable,
  type ComponentValue,
} from 'bitloom/replication'

// A world with every kind of field: lanes and blocks, each condition and each target.

const Unit = component(
  {
    name: initialOnly(string()),
    password: ownerOnly(initialOnly(u16)),
    position: vec3(quantized({ min: -100, max: 100, step: 0.01 })),
    rotation: priority(10, quatSmallest3()),
    charge: f32,
    health: priority(255, u8),
    crouching: bool,
    target: optional(entityId),
    items: keyedList(struct({ id: u16, count: u8 }), 'id'),
    banner: string(),
    ammo: ownerOnly(priority(200, u8)),
    diary: ownerOnly(string()),
    disguise: nonOwner(string()),
    callsign: teamOnly(initialOnly(u16)),
    morale: teamOnly(priority(220, u8)),
    orders: teamOnly(string()),
    stance: tagged('type', { idle: struct({}), aiming: struct({ range: u16 }) }),
    mana: since(2, u16, { default: 0 }),
  },
  { condition: 'onChange' },
)
const Beacon = component({ phase: u32, code: ownerOnly(onChange(u8)) })
const Crate = component({ weight: u16, loot: teamOnly(u8) }, { condition: 'onChange' })
const Marker = component({})

const Note = struct({ serial: u32, body: bytes() })
const messages = { note: Note, ping: unreliable(Note) }

export const Game = protocol({
  components: { unit: Unit, beacon: Beacon, marker: Marker, crate: Crate },
  toServer: messages,
  toClient: messages,
})
export type Game = typeof Game
export type Type = keyof Game['components']
export type Fields = Record<string, unknown>
export type Unit = ComponentValue<typeof Unit>

/** The policies again, so that the model does not take the engine's word for them. */
export const OWNER_ONLY = ['password', 'ammo', 'diary', 'code']
export const NON_OWNER = ['disguise']
export const TEAM_ONLY = ['callsign', 'morale', 'orders', 'loot']
export const INITIAL_ONLY = ['name', 'password', 'callsign']

export const isPermitted = (key: string, isOwner: boolean, isTeammate: boolean) =>
  TEAM_ONLY.includes(key) ? isTeammate : !(isOwner ? NON_OWNER : OWNER_ONLY).includes(key)

export function stateOf(type: Type, seed: number): Fields {
  if (type === 'marker') return {}
  if (type === 'crate') return { weight: seed % 65536, loot: seed % 256 }
  if (type === 'beacon') return { phase: seed, code: seed % 256 }
  return {
    name: `unit ${seed}`,
    password: seed % 65536,
    position: { x: seed % 50, y: 0, z: -(seed % 7) },
    rotation: { x: 0, y: 0, z: 0, w: 1 },
    charge: 1,
    health: 100,
    crouching: false,
    items: [1, 2, 3, 4].map((id) => ({ id, count: id })),
    banner: '',
    ammo: 30,
    diary: '',
    disguise: 'none',
    callsign: seed % 999,
    morale: 50,
    orders: 'hold',
    stance: { type: 'idle' },
    mana: 7,
  } satisfies Unit
}

/** Mostly short, and sometimes several packets long. A long one is either much like the last, or new throughout. */
function textOf(seed: number): string {
  if (seed % 8 > 1) return `${seed % 3}`.repeat(seed % 5)
  const step = seed % 8 === 0 ? 7919 : seed
  return Array.from({ length: seed % 500 }, (_, at) => (Math.imul(at * at, step) >>> 0).toString(36)).join('')
}

/** For each field, a new value from the old one. Many have few values, so that they often change back. */
export const CHANGES: Record<string, (seed: number, old: never) => unknown> = {
  name: (seed) => `renamed ${seed}`,
  password: (seed) => seed % 65536,
  position: (seed) => ({ x: (seed % 200) - 100, y: (seed % 3) / 7, z: 100 }),
  rotation: (seed) => ({ x: Math.sin(seed), y: 0, z: 0, w: Math.cos(seed) }),
  charge: (seed) => [0, -0, NaN, Infinity, -1e30, seed / 3][seed % 6],
  health: (seed) => [0, 100, 255][seed % 3],
  crouching: (_, old: boolean) => !old,
  target: (seed) => (seed % 2 === 0 ? undefined : seed),
  items(seed, old: Unit['items']) {
    const kept = old
      .filter((_, at) => at !== seed % 7)
      .map(({ id, count }, at) => ({ id, count: at === seed % 3 ? seed % 256 : count }))
    return kept.some(({ id }) => id === seed % 20) ? kept.reverse() : [{ id: seed % 20, count: 0 }, ...kept]
  },
  banner: textOf,
  ammo: (seed) => seed % 3,
  diary: textOf,
  disguise: textOf,
  callsign: (seed) => seed % 65536,
  morale: (seed) => seed % 3,
  orders: textOf,
  stance: (seed) => (seed % 3 === 0 ? { type: 'idle' } : { type: 'aiming', range: seed % 65536 }),
  mana: (seed) => seed % 65536,
  weight: (seed) => seed % 4,
  loot: (seed) => seed % 4,
  phase: (seed) => Math.imul(seed, 0x9e3779b1) >>> 0,
  code: (seed) => seed % 256,
}

export const KEYS: Record<Type, string[]> = {
  unit: [...Object.keys(stateOf('unit', 0)), 'target'],
  beacon: ['phase', 'code'],
  marker: [],
  crate: ['weight', 'loot'],
}
export const TYPES = Object.keys(KEYS) as Type[]

/** Smooth motion, which prediction pays on. */
export function move(unit: Unit, time: number): void {
  unit.position.x = 90 * Math.sin(time / 40)
  unit.rotation = { x: 0, y: Math.sin(time / 9), z: 0, w: Math.cos(time / 9) }
}

export const noteOf = (serial: number, size: number): { serial: number; body: Uint8Array } => ({
  serial,
  body: Uint8Array.from({ length: size }, (_, at) => serial + at),
})
