// The figures and sliders beside the arena.
import type { Client, SocketClosure } from 'bitloom/replication'
import type { SimulatedNetwork } from 'bitloom/testing'
import { TICKS_A_SECOND, type Arena } from '../protocol.js'
import { createPlot } from './plot.js'

const element = <E extends HTMLElement>(id: string): E => document.getElementById(id) as E
const write = (id: string, text: string): void => void (element(id).textContent = text)
const milliseconds = (ticks: number): string => `${Math.round((ticks * 1000) / TICKS_A_SECOND)} ms`
const kilobytes = (bytes: number): string => `${(bytes / 1000).toFixed(1)} kB/s`

/** `socketBytes` counts all that the server has sent, so that simulated loss does not flatter the plot. */
export function runPanel(
  client: Client<typeof Arena>,
  network: SimulatedNetwork,
  socketBytes: () => number,
): { showClosure(closure: SocketClosure): void } {
  function applySliders(): void {
    const percent = element<HTMLInputElement>('loss').valueAsNumber
    const delay = element<HTMLInputElement>('latency').valueAsNumber
    network.configure({ loss: percent / 100, delay })
    write('loss-value', `${percent}%`)
    write('latency-value', milliseconds(delay))
  }
  addEventListener('input', applySliders)
  applySliders()

  const plot = createPlot(element('plot'))
  const recent: { time: number; bytes: number }[] = []
  function showTraffic(): void {
    const now = { time: performance.now(), bytes: socketBytes() }
    const then = recent.push(now) > 4 ? recent.shift()! : recent[0]!
    if (then === now) return
    const ours = (1000 * (now.bytes - then.bytes)) / (now.time - then.time)
    // What sending the same entities, rounded the same way, as JSON in every tick would take.
    const snapshot = Array.from(client.entities.values(), ({ id, state }) => ({ id, ...state }))
    const json = JSON.stringify(snapshot).length * TICKS_A_SECOND
    plot({ ours, json })
    write('ours', kilobytes(ours))
    write('json', kilobytes(json))
    write('ratio', ours > 0 ? `${Math.round(json / ours)}× smaller` : '')
  }

  const timer = setInterval(() => {
    if (!client.connected) return
    const { roundTripTicks } = client.stats
    write('status', `${client.entities.size} entities, ${TICKS_A_SECOND} ticks a second`)
    write('round-trip', roundTripTicks === undefined ? '–' : milliseconds(roundTripTicks))
    showPilots(client)
    showTraffic()
  }, 250)

  return {
    showClosure({ reason }) {
      clearInterval(timer)
      write('status', `Disconnected${reason && `: ${reason}`}`)
    },
  }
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
