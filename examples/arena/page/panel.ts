// The figures, switches and sliders beside the arena.
import type { Client, Playback, Prediction } from 'bitloom/replication'
import type { SimulatedNetwork } from 'bitloom/testing/network'
import { TICKS_A_SECOND, type Arena, type Controls, type Ship } from '../protocol.js'
import { createPlot } from './plot.js'
import type { Session } from './session.js'
import type { Tally } from './tally.js'

export const element = <E extends HTMLElement>(id: string): E => document.getElementById(id) as E
const input = element<HTMLInputElement>
const milliseconds = (ticks: number): string => `${Math.round((ticks * 1000) / TICKS_A_SECOND)} ms`
const kilobytes = (bytes: number): string => `${(bytes / 1000).toFixed(1)} kB/s`

/** Sets an element's text only if it changed, or a screen reader would say it again. */
function write(id: string, text: string): void {
  if (element(id).textContent !== text) element(id).textContent = text
}

export const switches = { prediction: true, rewind: true, interest: false }

interface Parts {
  client: Client<typeof Arena>
  playback: Playback<typeof Arena>
  me: Prediction<Ship, Controls>
  network: SimulatedNetwork
  session: Session
  tally: Tally
}

export function runPanel({ client, playback, me, network, session, tally }: Parts): void {
  function applySettings(): void {
    const [percent, delay] = [input('loss').valueAsNumber, input('latency').valueAsNumber]
    network.configure({ loss: percent / 100, delay })
    write('loss-value', `${percent}%`)
    write('latency-value', milliseconds(delay))
    for (const name of ['prediction', 'rewind', 'interest'] as const) switches[name] = input(name).checked
    client.send('settings', switches)
    tally.reset()
  }
  applySettings()
  addEventListener('input', applySettings)
  // A new link starts with default settings, so send them again.
  client.onConnect(applySettings)

  let corrections = 0
  me.onCorrection(() => corrections++)

  const plot = createPlot(element('plot'))
  const recent: { time: number; bytes: number }[] = []
  function showTraffic(): void {
    const now = { time: performance.now(), bytes: session.bytesArrived }
    const then = recent.push(now) > 4 ? recent.shift()! : recent[0]!
    if (then === now) return
    const ours = (1000 * (now.bytes - then.bytes)) / (now.time - then.time)
    // What sending the same entities, rounded the same way, as JSON in every tick would take.
    const snapshot = Array.from(client.entities.values(), ({ id, state }) => ({ id, ...state }))
    const json = session.trouble ? 0 : JSON.stringify(snapshot).length * TICKS_A_SECOND
    plot({ ours, json })
    write('ours', kilobytes(ours))
    write('json', kilobytes(json))
    write('ratio', ours > 0 && json > 0 ? `${Math.round(json / ours)}× smaller` : '')
  }

  setInterval(() => {
    const { trouble } = session
    const { roundTripTicks } = client.stats
    write('trouble', trouble ?? '')
    write(
      'status',
      trouble ? 'Offline' : `${client.entities.size} entities, ${TICKS_A_SECOND} ticks a second`,
    )
    write('round-trip', trouble || roundTripTicks === undefined ? '–' : milliseconds(roundTripTicks))
    write('delay', milliseconds(playback.delay))
    write('corrections', `${corrections} ${corrections === 1 ? 'correction' : 'corrections'}`)
    write('tally', `${tally.hit} of ${tally.aimed} aimed shots hit`)
    showPilots(client)
    showTraffic()
  }, 250)
}

function showPilots(client: Client<typeof Arena>): void {
  const pilots = element<HTMLTableSectionElement>('pilots')
  pilots.replaceChildren()
  for (const { type, state, owned } of client.entities.values()) {
    if (type !== 'ship') continue
    const row = pilots.insertRow()
    row.style.color = `hsl(${state.hue} 100% 72%)`
    for (const cell of [owned ? `${state.name} (you)` : state.name, state.score, state.ammo ?? 'hidden']) {
      row.insertCell().textContent = String(cell)
    }
  }
}
