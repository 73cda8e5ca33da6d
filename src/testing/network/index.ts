// An entry point of its own, so nothing here may load fast-check.
export type { ChannelStats, NetworkChannel } from './channel.js'
export type { NetworkConditions } from './conditions.js'
export { simulatedNetwork, type NetworkOptions, type SimulatedNetwork } from './network.js'
