// The entry point `bitloom/testing/network`. Nothing here may load fast-check.
export type { ChannelStats, NetworkChannel } from './channel.js'
export type { NetworkConditions } from './conditions.js'
export { simulatedNetwork, type NetworkOptions, type SimulatedNetwork } from './network.js'
