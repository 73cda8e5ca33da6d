export type { Blend } from './blend.js'
export { interpolator, type InterpolationOptions } from './interpolator.js'
export { createPlayback, type Playback, type PlaybackOptions } from './playback.js'
