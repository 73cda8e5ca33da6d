export { checkLaws, type LawOptions } from './check.js'
