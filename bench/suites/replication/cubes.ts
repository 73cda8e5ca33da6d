import { createHash } from 'node:crypto'
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs'
import { POSE, TICKS_A_SECOND, type Scene } from './scene.js'

export const CUBE_TICKS = 1800
export const UNCOUNTED_TICKS = 60

const SIDE = 30
const CUBES = SIDE * SIDE + 1
/** A recording keeps a position and a rotation, as the float32 that the physics engine computes. */
const RECORDED = 7

/** 900 small cubes at rest, and a large one that ploughs through them. */
export async function cubes(): Promise<Scene> {
  const recording = await cachedRecording()
  const poses = new Float64Array(CUBES * POSE)
  let tick = 0

  function loadTick(): number[] {
    const moved = []
    for (let cube = 0; cube < CUBES; cube++) {
      const start = (tick * CUBES + cube) * RECORDED
      const pose = recording.subarray(start, start + RECORDED)
      if (pose.every((number, at) => number === poses[cube * POSE + at])) continue
      poses.set(pose, cube * POSE)
      moved.push(cube)
    }
    tick++
    return moved
  }

  loadTick()
  const step: Scene['step'] = () => ({ moved: loadTick(), hurt: [], sightings: [] })
  return { kind: 'cube', entities: CUBES, clients: 1, poses, statuses: [], step }
}

// Kept beside the build folders, and named after this file's code and the engine's version.
async function cachedRecording(): Promise<Float32Array> {
  const builds = new URL('../../../../', import.meta.url)
  const key = createHash('sha256')
    .update(readFileSync(new URL(import.meta.url)))
    .update(readFileSync(new URL('../package.json', builds)))
  const file = new URL(`cubes-${key.digest('hex').slice(0, 8)}.f32`, builds)
  if (!existsSync(file)) {
    const unfinished = new URL(`${file.href}.${process.pid}`)
    writeFileSync(unfinished, await simulate())
    renameSync(unfinished, file)
  }
  const { buffer, byteOffset, length } = readFileSync(file)
  return new Float32Array(buffer, byteOffset, length / 4)
}

async function simulate(): Promise<Float32Array> {
  const { ColliderDesc, RigidBodyDesc, World, init } = await import('@dimforge/rapier3d-compat')
  await init()
  const world = new World({ x: 0, y: -9.81, z: 0 })
  world.timestep = 1 / TICKS_A_SECOND
  world.createCollider(ColliderDesc.cuboid(64, 1, 64).setTranslation(0, -1, 0))

  const plough = world.createRigidBody(RigidBodyDesc.kinematicPositionBased().setTranslation(0, 1, 0))
  world.createCollider(ColliderDesc.cuboid(1, 1, 1), plough)
  const bodies = [plough]
  for (let cell = 0; cell < SIDE * SIDE; cell++) {
    const [x, z] = [Math.floor(cell / SIDE) - (SIDE - 1) / 2, (cell % SIDE) - (SIDE - 1) / 2]
    const body = world.createRigidBody(RigidBodyDesc.dynamic().setTranslation(x, 0.25, z))
    world.createCollider(ColliderDesc.cuboid(0.25, 0.25, 0.25), body)
    bodies.push(body)
  }

  const recording = new Float32Array((CUBE_TICKS + 1) * CUBES * RECORDED)
  for (let tick = 0; tick <= CUBE_TICKS; tick++) {
    bodies.forEach((body, cube) => {
      const [at, turn] = [body.translation(), body.rotation()]
      recording.set([at.x, at.y, at.z, turn.x, turn.y, turn.z, turn.w], (tick * CUBES + cube) * RECORDED)
    })
    const seconds = (tick + 1) / TICKS_A_SECOND
    plough.setNextKinematicTranslation({
      x: 13 * Math.sin(0.5 * seconds),
      y: 1,
      z: 13 * Math.sin(0.35 * seconds),
    })
    plough.setNextKinematicRotation({ x: 0, y: Math.sin(seconds), z: 0, w: Math.cos(seconds) })
    world.step()
  }
  return recording
}
