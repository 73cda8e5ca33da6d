/** What a server can answer in place of a value, by its code less 1. */
export const REFUSALS = ['failed', 'unhandled', 'busy', 'request_refused'] as const
export type Refusal = (typeof REFUSALS)[number]
