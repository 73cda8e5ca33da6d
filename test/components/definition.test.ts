import { align, bytes, u8 } from 'bitloom'
import {
  always,
  component,
  createReceiver,
  createSender,
  initialOnly,
  nonOwner,
  onChange,
  ownerOnly,
  priority,
  replicated,
} from 'bitloom/replication'
import { expect, test } from 'vitest'

test('modifiers compose in any order, to what the explicit form gives', () => {
  const explicit = replicated(u8, { condition: 'onChange', target: 'ownerOnly', priority: 200 })
  expect(explicit).toEqual({ codec: u8, condition: 'onChange', target: 'ownerOnly', priority: 200 })
  expect(priority(200, ownerOnly(onChange(u8)))).toEqual(explicit)
  expect(onChange(u8.pipe(ownerOnly, (field) => priority(200, field)))).toEqual(explicit)
})

test("a field that states no condition takes the component's", () => {
  const policies = (options = {}) =>
    component({ a: u8, b: nonOwner(u8), c: always(u8), d: priority(0, initialOnly(u8)) }, options).fields.map(
      ({ condition, target, priority }) => `${condition} ${target} ${priority}`,
    )
  const stated = ['always all 128', 'initialOnly all 0']
  expect(policies()).toEqual(['always all 128', 'always nonOwner 128', ...stated])
  expect(policies({ condition: 'onChange' })).toEqual([
    'onChange all 128',
    'onChange nonOwner 128',
    ...stated,
  ])
})

test.each<[() => unknown, string]>([
  [() => ownerOnly(nonOwner(u8)), 'ownerOnly: the field already has the target "nonOwner"'],
  [() => onChange(initialOnly(u8)), 'onChange: the field already has the condition "initialOnly"'],
  [() => priority(256, u8), 'priority: the level must be an integer from 0 to 255'],
  [() => replicated(u8, { priority: 1.5 }), 'replicated: priority must be an integer'],
  [() => replicated(u8, { target: 'owner' as never }), 'replicated: target is'],
  [() => onChange(5 as never), 'onChange: the field must be a codec'],
  [() => component({ a: u8 }, { condition: 'changed' as never }), 'component: condition is'],
  [() => component({ a: u8 }, { compact: 1 as never }), 'component: compact must be a boolean'],
  [() => component({ a: bytes as never }), 'component: a must be a codec'],
  [() => component({ 1: u8 }), 'component: "1" cannot be a name'],
  [() => component({ __proto__: onChange(u8) }), 'component: __proto__ cannot be a name'],
  [() => component({ gap: align() }), 'component: gap would do nothing'],
  [() => component({ a: bytes({ length: 'rest' }), b: u8 }), 'component: b cannot follow a'],
  [() => createSender(u8 as never), 'createSender: the argument must be a component'],
  [() => createSender(component({}), { version: NaN }), 'createSender: version must be a number'],
  [() => createSender(component({})).initialSync({}, 'all' as never), 'initialSync: the recipient is'],
  [() => createReceiver(component({}), { into: null as never }), 'createReceiver: into must be an object'],
  [() => createReceiver(component({}), { into: Object.freeze({}) }), 'createReceiver: into is frozen'],
  [() => createReceiver(component({})).read(Uint8Array.of(0) as never), 'read: give a BitReader'],
  [
    () => createSender(component({})).writeInitialSync([] as never, {}, 'owner'),
    'writeInitialSync: give a BitWriter',
  ],
  [() => component({ a: u8 }, { compat: true } as never), 'not "compat"'],
])('refuses %s', (define, message) => {
  expect(define).toThrow(message)
})

test('a target is never dropped silently', () => {
  const Secrets = component({ code: ownerOnly(u8) })
  // @ts-expect-error A component is no field.
  expect(() => component({ inner: Secrets })).toThrow('component: inner is a component')
  // @ts-expect-error A component is no field.
  expect(() => onChange(Secrets)).toThrow('onChange: the field is a component')
  expect(() => replicated(u8, { targt: 'ownerOnly' } as never)).toThrow('not "targt"')
  expect(() => component({ a: { codec: u8, targt: 'ownerOnly' } as never })).toThrow('not "targt"')
})
