export type { ChannelStats, NetworkChannel } from './channel.js'
export type { NetworkConditions } from './conditions.js'
export { simulatedNetwork, type NetworkOptions, type SimulatedNetwork } from './network.js'
export { checkConvergence, type ConvergenceOptions } from './convergence.js'
