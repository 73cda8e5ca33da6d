export type { Interest, InterestOptions, Viewpoint } from './api.js'
export { createInterest } from './interest.js'
