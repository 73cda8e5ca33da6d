export { arbitrary, override, type ArbitraryOptions, type Override } from './arbitrary.js'
