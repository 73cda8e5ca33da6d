export type {
  RequestFailure,
  RequestOptions,
  RequestsOf,
  RequestType,
  RequestValue,
  ResponseValue,
} from './api.js'
export { request } from './request.js'
