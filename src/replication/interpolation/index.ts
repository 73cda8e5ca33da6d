export type { Blend } from './blend.js'
export { interpolator, type InterpolationOptions } from './interpolator.js'
