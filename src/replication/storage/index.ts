export type {
  LoadOptions,
  Recorder,
  RecorderOptions,
  Replay,
  ReplayMessage,
  ReplayOptions,
  SaveOptions,
  UpgradeOptions,
} from './api.js'
export { loadWorld } from './load.js'
export { createRecorder } from './recorder.js'
export { openReplay } from './replay.js'
export { saveWorld } from './save.js'
