import {
  angle,
  array,
  bind,
  bool,
  enumeration,
  f32,
  f64,
  half,
  imap,
  instance,
  lengthPrefixed,
  mapOf,
  nullable,
  optional,
  quantized,
  quat,
  quatSmallest3,
  recursive,
  refine,
  string,
  struct,
  tagged,
  tuple,
  u16,
  u64,
  u8,
  unitVec3,
  vec2,
  type Codec,
} from 'bitloom'
import { component, interpolator, onChange, ownerOnly, since } from 'bitloom/replication'
import { describe, expect, expectTypeOf, it } from 'vitest'

const halfway = <T>(codec: Codec<T>, from: NoInfer<T>, to: NoInfer<T>) => interpolator(codec)(from, to, 0.5)
const near = (value: object) =>
  Object.fromEntries(Object.entries(value).map(([axis, number]) => [axis, expect.closeTo(number, 9)]))
const aboutY = (degrees: number, sign = 1) => {
  const radians = (degrees * Math.PI) / 360
  return { x: 0, y: sign * Math.sin(radians), z: 0, w: sign * Math.cos(radians) }
}

describe('numbers', () => {
  it.each([half, f32, f64, quantized({ min: -50, max: 50, step: 1 })])(
    'are linear if continuous: %#',
    (codec) => {
      expect(interpolator(codec)(-2, 8, 0.25)).toBe(0.5)
    },
  )

  it('end exactly, and never overshoot', () => {
    const blend = interpolator(f64)
    expect([-1, 0, NaN, 1, 7].map((share) => blend(0.1, 0.3, share))).toEqual([0.1, 0.1, 0.1, 0.3, 0.3])
  })

  it('step where one is not finite', () => {
    expect([halfway(f64, 1, Infinity), halfway(f64, 1, NaN), halfway(f64, -Infinity, 1)]).toEqual([
      1,
      1,
      -Infinity,
    ])
  })

  it('step with everything else that is discrete', () => {
    const blend = interpolator(tuple([u16, u64, bool, string(), enumeration(['a', 'b'])]))
    expect(blend([1, 1n, true, 'x', 'a'], [9, 9n, false, 'y', 'b'], 0.99)).toEqual([1, 1n, true, 'x', 'a'])
    expect(blend([1, 1n, true, 'x', 'a'], [9, 9n, false, 'y', 'b'], 1)).toEqual([9, 9n, false, 'y', 'b'])
  })
})

describe('turning', () => {
  it.each([
    [350, 30, 10],
    [30, 350, 10],
    [340, 10, 355],
    [10, 170, 90],
    [10, 200, 285],
    [-10, 730, 0],
  ])('goes from %d° to %d° through %d°', (from, to, middle) => {
    expect(halfway(angle({ bits: 8 }), from, to)).toBe(middle)
  })

  it('knows radians', () => {
    expect(halfway(angle({ bits: 8, unit: 'radians' }), 2 * Math.PI - 0.1, 0.3)).toBeCloseTo(0.1, 12)
  })

  it.each([quatSmallest3(), quat(f32)])('slerps at a steady rate, whatever the sign: %#', (codec) => {
    const blend = interpolator(codec)
    expect(blend(aboutY(0), aboutY(160), 0.25)).toEqual(near(aboutY(40)))
    expect(blend(aboutY(0), aboutY(160, -1), 0.25)).toEqual(near(aboutY(40)))
    expect(blend(aboutY(0), aboutY(280), 0.25)).toEqual(near(aboutY(-20)))
    expect(blend(aboutY(33), aboutY(33, -1), 0.5)).toEqual(near(aboutY(33)))
  })

  it('holds a quaternion that is no rotation', () => {
    const zero = { x: 0, y: 0, z: 0, w: 0 }
    expect(halfway(quat(f32), zero, aboutY(10))).toEqual(zero)
  })

  it('keeps a direction on the sphere, and steps to its opposite', () => {
    const east = { x: 1, y: 0, z: 0 }
    const third = interpolator(unitVec3())(east, { x: 0, y: 0, z: 1 }, 1 / 3)
    expect(third).toEqual(near({ x: Math.sqrt(3) / 2, y: 0, z: 0.5 }))
    expect(halfway(unitVec3(), east, { x: -1, y: 0, z: 0 })).toEqual(east)
  })
})

describe('structures', () => {
  it('blend what is present on both sides', () => {
    const Aim = struct({ x: f32, range: optional(f32), lead: nullable(f32) })
    expect(halfway(Aim, { x: 0, range: 2, lead: 2 }, { x: 2, range: 4, lead: 4 })).toEqual({
      x: 1,
      range: 3,
      lead: 3,
    })
    expect(halfway(Aim, { x: 0, lead: 2 }, { x: 2, range: 4, lead: null })).toStrictEqual({ x: 1, lead: 2 })
    expect(halfway(Aim, { x: 0, range: 2, lead: null }, { x: 2, lead: 4 })).toEqual({
      x: 1,
      range: 2,
      lead: null,
    })
  })

  it('blend within a case, and step between cases', () => {
    const Move = tagged('kind', { walk: struct({ speed: f32 }), fly: struct({ speed: f32 }) })
    const walking = { kind: 'walk', speed: 2 } as const
    expect(halfway(Move, walking, { kind: 'walk', speed: 4 })).toEqual({ kind: 'walk', speed: 3 })
    expect(halfway(Move, walking, { kind: 'fly', speed: 4 })).toEqual(walking)
  })

  it('pair items by index, unless the length changes', () => {
    expect(halfway(array(f32), [0, 10], [2, 20])).toEqual([1, 15])
    expect(halfway(array(f32), [0, 10], [20])).toEqual([0, 10])
  })

  it('pair entries by key', () => {
    const from = new Map([
      ['a', 0],
      ['b', 10],
    ])
    const to = new Map([
      ['c', 99],
      ['a', 2],
    ])
    expect(halfway(mapOf(string(), f32), from, to)).toEqual(
      new Map([
        ['a', 1],
        ['b', 10],
      ]),
    )
    const cell = (height: number) => new Map([[{ x: 1, y: 2 }, height]])
    expect(halfway(mapOf(vec2(u8), f32), cell(0), cell(4))).toEqual(cell(2))
  })

  it('pass through conversions, classes, blocks and versions', () => {
    class Point {
      x = 0
    }
    const date = f64.pipe(
      imap(
        (ms) => new Date(ms),
        (value) => value.getTime(),
      ),
    )
    expect(halfway(date, new Date(0), new Date(10))).toEqual(new Date(5))
    const at = (x: number) => Object.assign(new Point(), { x })
    expect(halfway(instance(Point, struct({ x: f32 })), at(0), at(2))).toStrictEqual(at(1))
    expect(halfway(lengthPrefixed(since(2, f32, { default: 0 })), 0, 2)).toBe(1)
  })

  it('step where a refinement refuses the value between', () => {
    const nonZero = f32.pipe(refine((number) => number !== 0, 'must not be zero'))
    expect([halfway(nonZero, -1, 1), halfway(nonZero, 1, 3)]).toEqual([-1, 2])
  })

  it('follow recursion', () => {
    type Bone = { bend: number; children: Bone[] }
    const Bone = recursive<Bone>((self) => struct({ bend: f32, children: array(self) }))
    const arm = (bend: number): Bone => ({ bend, children: [{ bend: 2 * bend, children: [] }] })
    expect(halfway(Bone, arm(0), arm(4))).toEqual(arm(2))
  })

  it('blend a bound field while its codec stays the same', () => {
    const Gauge = struct({ fine: bool }).pipe(bind('level', ({ fine }) => (fine ? f64 : f32)))
    expect(halfway(Gauge, { fine: true, level: 0 }, { fine: true, level: 2 }).level).toBe(1)
    expect(halfway(Gauge, { fine: true, level: 0 }, { fine: false, level: 2 }).level).toBe(0)
  })
})

describe('a component', () => {
  const Ship = component({ at: onChange(vec2(f32)), cell: vec2(u8), due: f64, fuel: ownerOnly(f32) })
  const from = Object.freeze({ at: Object.freeze({ x: 0, y: 0 }), cell: { x: 0, y: 0 }, due: 10 })
  const to = Object.freeze({ at: Object.freeze({ x: 4, y: 2 }), cell: { x: 1, y: 3 }, due: 20, fuel: 1 })

  it('blends the state that a client holds', () => {
    const state = interpolator(Ship)(from, to, 0.5)
    expect(state).toStrictEqual({ at: { x: 2, y: 1 }, cell: { x: 0, y: 0 }, due: 15 })
    expectTypeOf(state.fuel).toEqualTypeOf<number | undefined>()
  })

  it('takes rules for fields', () => {
    const blend = interpolator(Ship, { fields: { cell: 'linear', due: 'step', at: (_, late) => late } })
    expect(blend(from, to, 0.5)).toEqual({ at: { x: 4, y: 2 }, cell: { x: 0.5, y: 1.5 }, due: 10 })
  })

  it('steps whole across a teleport', () => {
    const blend = (limit: number) => interpolator(Ship, { teleports: (a, b) => b.at.x - a.at.x > limit })
    expect([blend(3)(from, to, 0.5), blend(3)(from, to, 1), blend(5)(from, to, 0.5).due]).toEqual([
      from,
      to,
      15,
    ])
  })

  it('refuses rules that make no sense', () => {
    // @ts-expect-error There is no such field.
    expect(() => interpolator(Ship, { fields: { speed: 'step' } })).toThrow(
      'interpolator: there is no field "speed"',
    )
    // @ts-expect-error There is no such rule.
    expect(() => interpolator(Ship, { fields: { due: 'cubic' } })).toThrow('the rule for due')
    expect(() => interpolator(f32, { fields: 1 })).toThrow('only a struct or a component has fields')
    expect(() => interpolator(vec2 as never)).toThrow('must be a codec')
  })
})
