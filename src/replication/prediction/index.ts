export type {
  HistoryOptions,
  InputInfo,
  InputMessage,
  InputName,
  InputValue,
  OwnedState,
  Prediction,
  PredictionDefinition,
  PredictionOptions,
  PredictionRule,
  WorldHistory,
} from './api.js'
export { createHistory } from './history.js'
export { inputs } from './inputs.js'
export { createPrediction } from './prediction.js'
export { predicted } from './rule.js'
