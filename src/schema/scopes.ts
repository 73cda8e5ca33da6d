import { Ambient, inVersion } from '../bits/ambient.js'
import { isFault } from '../bits/fault.js'
import { ambientInside, type FrameNode } from './frames.js'
import { versionTaken } from './versions.js'

/** Replication uses the newest version of each codec, because both ends have the same definitions. */
export function atNewestVersion(ambient?: Ambient): Ambient {
  return new Ambient(ambient, { version: Infinity })
}

/**
 * The ambient state that a frame's content runs under. Gives `undefined` if the frame moves or transforms the content's
 * bits.
 */
export function ambientOfContent(node: FrameNode, outer: Ambient): Ambient | undefined {
  switch (node.frame) {
    case 'byteOrder':
    case 'atVersion':
      return ambientInside(node, outer)
    case 'options':
      return new Ambient(outer, node.options)
    case 'versioned':
      try {
        return inVersion(outer, versionTaken(node, outer), true)
      } catch (thrown) {
        // The version is unknown, so the frame refuses every value.
        if (isFault(thrown)) return undefined
        throw thrown
      }
    case 'lengthPrefixed':
    case 'fixedSize':
    case 'checksummed':
      return outer
    default:
      return undefined
  }
}
