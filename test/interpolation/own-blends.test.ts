import {
  angle,
  array,
  bigEndian,
  blendAs,
  custom,
  extend,
  f32,
  optional,
  quat,
  struct,
  tagged,
  u8,
  vec2,
  vec4,
  type Codec,
  type CustomDefinition,
} from 'bitloom'
import {
  component,
  createClient,
  createPlayback,
  createServer,
  describeLayout,
  interpolator,
  protocol,
} from 'bitloom/replication'
import { describe, expect, it } from 'vitest'

const byHand: CustomDefinition<number> = {
  write: (writer, value) => writer.write(f32, value),
  read: (reader) => reader.read(f32),
}
const zoom = custom<number>({ ...byHand, blend: (from, to, share) => from * (to / from) ** share })
const degrees = angle({ bits: 8 })
const heading = f32.pipe(blendAs(degrees))
const halfway = <T>(codec: Codec<T>, from: NoInfer<T>, to: NoInfer<T>) => interpolator(codec)(from, to, 0.5)

describe.each([
  ['custom({ blend })', zoom, 1, 16, 4],
  ['blendAs', heading, 350, 30, 10],
])('%s', (_, codec, from, to, middle) => {
  it('blends alone, and leaves the ends as they are', () => {
    const blended = [-1, 0, 0.5, 1, 2].map((share) => interpolator(codec)(from, to, share))
    expect(blended).toEqual([from, from, middle, to, to])
  })

  it('blends in a struct, a list and another byte order', () => {
    const Pair = struct({ value: codec, id: u8 })
    expect(halfway(Pair, { value: from, id: 1 }, { value: to, id: 3 })).toEqual({ value: middle, id: 1 })
    expect(halfway(array(codec), [from, to], [to, to])).toEqual([middle, to])
    expect(halfway(bigEndian(codec), from, to)).toBe(middle)
  })

  it('blends in an optional only when both sides are there', () => {
    expect(halfway(optional(codec), from, to)).toBe(middle)
    expect(halfway(optional(codec), from, undefined)).toBe(from)
    expect(halfway(optional(codec), undefined, to)).toBeUndefined()
  })

  it('blends in a playback', () => {
    const transport = 'reliable'
    const Game = protocol({ components: { camera: component({ value: codec }) } })
    const [server, client] = [createServer(Game), createClient(Game, { transport })]
    const link = server.connect('alice', { transport })
    const playback = createPlayback(client, { delay: 2 })
    const camera = { value: from }
    const id = server.spawn('camera', camera)
    for (let tick = 1; tick <= 10; tick++) {
      playback.advance(1)
      camera.value = tick % 2 === 0 ? from : to
      server.tick()
      for (let packet; (packet = client.nextPacket());) link.receive(packet)
      for (let packet; (packet = link.nextPacket());) client.receive(packet)
    }
    playback.advance(0.5)
    expect([playback.tick, playback.entities.get(id)?.state.value]).toEqual([8.5, middle])
  })
})

describe('custom', () => {
  it('steps without a blend', () => expect(halfway(custom(byHand), 1, 16)).toBe(1))

  it('has the same layout with a blend', () => {
    expect(describeLayout(zoom)).toEqual(describeLayout(custom(byHand)))
  })

  it.each(['linear', 1, null, {}])('refuses the blend %j', (blend) => {
    expect(() => custom({ ...byHand, blend: blend as never })).toThrow(
      new TypeError('custom: blend must be a function'),
    )
  })
})

describe('blendAs', () => {
  it('changes neither the bits, the layout nor the codec that it was given', () => {
    expect(heading.encode(1)).toEqual(Uint8Array.of(0, 0, 0x80, 0x3f))
    expect(describeLayout(heading)).toEqual(describeLayout(f32))
    expect(halfway(f32, 350, 30)).toBe(190)
  })

  it('follows a model that has a model, or that steps', () => {
    expect(halfway(u8.pipe(blendAs(heading)), 250, 10)).toBe(310)
    expect(halfway(f32.pipe(blendAs(u8)), 0, 10)).toBe(0)
  })

  it('keeps an optional field optional', () => {
    const Turret = struct({ aim: optional(f32).pipe(blendAs(optional(degrees))) })
    expect(Turret.decodeOrThrow(Turret.encode({}))).toStrictEqual({})
    expect(halfway(Turret, { aim: 350 }, { aim: 30 })).toEqual({ aim: 10 })
  })

  it('loses no field that is added to a struct with a model', () => {
    const model = blendAs(vec2(degrees))
    const [from, to] = [
      { x: 0, y: 0 },
      { x: 4, y: 2 },
    ]
    const Extended = vec2(f32).pipe(model, extend({ id: u8 }))
    expect(halfway(Extended, { ...from, id: 1 }, { ...to, id: 3 })).toEqual({ x: 2, y: 1, id: 1 })
    for (const body of [vec2(f32), bigEndian(vec2(f32))]) {
      const Aim = tagged('kind', { aim: body.pipe(model) })
      expect(halfway(Aim, { ...from, kind: 'aim' }, { ...to, kind: 'aim' })).toEqual({
        x: 2,
        y: 1,
        kind: 'aim',
      })
    }
  })

  it('refuses what is no codec, and a model of another type', () => {
    expect(() => blendAs(angle as never)).toThrow(/^blendAs: the model must be a codec/)
    expect(() => blendAs(f32)(1 as never)).toThrow(/^blendAs: the argument must be a codec/)
    vec4(f32).pipe(blendAs(quat(f32)))
    // @ts-expect-error A number cannot blend as a quaternion.
    f32.pipe(blendAs(quat(f32)))
  })
})
