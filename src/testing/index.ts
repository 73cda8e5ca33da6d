export * from './arbitrary/index.js'
export * from './laws/index.js'
export * from './versions/index.js'
export * from './network/index.js'
