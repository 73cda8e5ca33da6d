import { windowAt, type WordReader } from '../../bits/word-reader.js'
import type { WordWriter } from '../../bits/word-writer.js'
import { crc32 } from '../../combinators/crc32.js'
import { readAcknowledgement, writeAcknowledgement } from './acknowledgement.js'
import { MAX_IN_FLIGHT } from './limits.js'
import { ReceivedPackets } from './received-packets.js'
import { SentPackets } from './sent-packets.js'
import type { AckCallback, Header, Sequencer, Side } from './sequencer.js'

const CHECK_BYTES = 4
const UNSETTLED_ORDER = 3
/** The largest header, without the lost ranges of its ack. */
const FIXED_BITS = 200
/** In a packet with content, the lost ranges of an ack may take this share of the bits. */
const RUNS_SHARE = 1 / 16

/** Thrown when a packet belongs to another link that has the same connection number, as after a server's restart. */
export const OTHER_LINK = /* @__PURE__ */ Symbol()

/**
 * The sequencer for a transport that loses, duplicates and reorders packets. Packets without content have no sequence
 * number.
 *
 * A restarted server gives out the same connection numbers again, so the handshake guards both directions. A client's
 * acks carry a digest, the sum of the checksums of the packets that it holds, and a link trusts no ack whose digest is
 * wrong. A link's packets carry the checksum of its first packet, so that a client does not mix the packets of two
 * links.
 */
export class UnreliableSequencer implements Sequencer {
  readonly trailerBytes = CHECK_BYTES
  readonly owesContent = false
  private readonly sent = new SentPackets()
  private readonly received = new ReceivedPackets()
  /** During the handshake: on a client, the checksum of each packet that it has accepted. */
  private handshake: Map<number, number> | undefined = new Map()
  /** The checksum of the link's first packet. */
  private firstChecksum: number | undefined = undefined
  /** On a client: two links have greeted it with this number, so it trusts no more greetings. */
  private isContested = false
  /** The ack in the last header left out nothing. */
  private isAckComplete = false

  /** The checksum starts from the connection's number, so it turns away another connection's packets too. */
  constructor(
    public connection: number,
    private readonly side: Side,
  ) {}

  get roundTripTicks(): number | undefined {
    return this.sent.roundTrip.ticks
  }

  get loss(): number {
    return this.sent.loss
  }

  get packetsLost(): number {
    return this.sent.packetsLost
  }

  get settledTick(): number {
    return this.sent.settledTick
  }

  get owesAnswer(): boolean {
    return this.received.owesAcknowledgement || this.sent.owesProbe
  }

  get allowance(): number {
    return this.sent.allowance
  }

  writeHeader(out: WordWriter, hasContent: boolean, now: number, end: number): void {
    const { sent, received } = this
    const isGreeted = out.position > 0
    const sendsDigest = this.side === 'client' && this.handshake !== undefined
    const room = hasContent ? end * RUNS_SHARE : end - out.position - FIXED_BITS
    const acknowledgement = received.acknowledge(room, sendsDigest)
    this.isAckComplete = !hasContent || !received.isCut(acknowledgement)
    out.putFlag(false)
    out.putFlag(acknowledgement !== undefined)
    if (acknowledgement) writeAcknowledgement(out, acknowledgement)
    if (this.side === 'server') out.putCount(now)
    else out.putFlag(sendsDigest)
    if (sendsDigest) out.put(this.digestOfReceived(acknowledgement?.end ?? 0), 32)
    out.putFlag(hasContent)
    if (!hasContent) out.putFlag(sent.owesProbe)
    if (!hasContent && !sent.owesProbe) return
    out.putCount(sent.nextSequence)
    out.putGolomb(sent.nextSequence - sent.settled, UNSETTLED_ORDER)
    if (isGreeted && hasContent && sent.nextSequence > 0) out.put(this.firstChecksum!, 32)
  }

  finish(out: WordWriter, ackCallbacks: readonly AckCallback[] | undefined, now: number): void {
    out.align()
    const checksum = crc32(out.written(), this.connection >>> 0) | 0
    out.put(checksum, CHECK_BYTES * 8)
    if (ackCallbacks && this.side === 'server') this.firstChecksum ??= checksum
    if (this.isAckComplete) this.received.markAckSent()
    if (ackCallbacks) this.sent.add({ tick: now, bytes: out.position >>> 3, checksum, ackCallbacks })
    else if (this.sent.owesProbe) this.sent.probed()
  }

  /** Throws `OTHER_LINK` or a `Fault`. */
  readHeader(input: WordReader): Header | undefined {
    const { sent, received, handshake } = this
    const isGreeted = input.position > 0
    const checksum = this.takeChecksum(input)
    if (checksum === undefined) return undefined
    if (input.takeFlag()) input.refuse('a second greeting follows the first')
    const acknowledgement = input.takeFlag() ? readAcknowledgement(input) : undefined
    const tick = this.side === 'client' ? input.takeCount() : 0
    const digest = this.side === 'server' && input.takeFlag() ? input.take(32) : undefined
    const hasContent = input.takeFlag()
    const isNumbered = hasContent || input.takeFlag()
    const sequence = isNumbered ? input.takeCount() : 0
    const unsettled = isNumbered ? input.takeGolomb(UNSETTLED_ORDER) : 0
    const firstChecksum = isGreeted && hasContent && sequence > 0 ? input.take(32) | 0 : checksum

    const isAhead = acknowledgement !== undefined && acknowledgement.known > sent.nextSequence
    if (this.side === 'server' && handshake) {
      if (digest === undefined || isAhead) throw OTHER_LINK
      if (digest !== (acknowledgement ? sent.digestOf(acknowledgement) : 0)) throw OTHER_LINK
    }
    if (isGreeted && handshake && hasContent)
      this.isContested ||=
        (this.firstChecksum ?? firstChecksum) !== firstChecksum ||
        (handshake.get(sequence) ?? checksum) !== checksum
    if (isGreeted && (!handshake || this.isContested)) throw OTHER_LINK
    if (isAhead) input.refuse(`packet ${acknowledgement.known - 1} is acknowledged, but was not sent`)
    if (unsettled > Math.min(sequence, MAX_IN_FLIGHT) || !received.hasDecided(sequence - unsettled))
      input.refuse(`packet ${sequence} is too far ahead of those acknowledged`)
    if (hasContent && !received.isFresh(sequence)) return undefined

    const accept = (now: number): void => {
      if (!isGreeted) this.handshake = undefined
      else if (hasContent) {
        handshake!.set(sequence, checksum)
        this.firstChecksum = firstChecksum
      }
      if (hasContent) received.add(sequence, sequence - unsettled)
      else if (isNumbered) received.expect(sequence, sequence - unsettled)
      if (acknowledgement) sent.acknowledge(acknowledgement, now)
    }
    return {
      hasContent,
      tick,
      sequence: hasContent ? sequence : -1,
      settled: sequence - unsettled,
      isLate: hasContent && received.isLate(sequence),
      accept,
    }
  }

  heartbeat(): void {
    this.sent.owesProbe = true
  }

  advance(now: number): void {
    this.sent.advance(now)
    this.received.advance(now)
  }

  private digestOfReceived(end: number): number {
    let digest = 0
    for (const [sequence, checksum] of this.handshake!)
      if (sequence < end && this.received.hasArrivedInTime(sequence)) digest = (digest + checksum) | 0
    return digest
  }

  /** Returns the checksum if it is right, and cuts it off the input. */
  private takeChecksum(input: WordReader): number | undefined {
    const end = input.end - CHECK_BYTES * 8
    if (end <= input.position) return undefined
    input.end = end
    const checksum = windowAt(input.words, end)
    return checksum === (crc32(input.bytes.subarray(0, end >>> 3), this.connection >>> 0) | 0)
      ? checksum
      : undefined
  }
}
