import { POSE, STEP, type Scene } from './scene.js'

/**
 * The same scene, with each component of a rotation rounded to the step of `quatSmallest3()`. Colyseus's
 * 16-bit fields are 45 times finer, so it would otherwise send changes that bitloom rounds away.
 */
export function withRoundedRotations(scene: Scene): Scene {
  const poses = new Float64Array(scene.poses.length)

  function copy(entity: number): void {
    const start = entity * POSE
    for (let at = start; at < start + POSE; at++) poses[at] = scene.poses[at]!
    for (let at = start + 3; at < start + 7; at++) {
      poses[at] = Math.round(poses[at]! / STEP.rotation) * STEP.rotation
    }
  }

  for (let entity = 0; entity < scene.entities; entity++) copy(entity)
  return {
    ...scene,
    poses,
    step() {
      const changes = scene.step()
      changes.moved.forEach(copy)
      return changes
    },
  }
}
