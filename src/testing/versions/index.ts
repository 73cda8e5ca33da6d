export { checkVersions, type VersionCheckOptions } from './check.js'
export { arbitraryPayload } from './payloads.js'
