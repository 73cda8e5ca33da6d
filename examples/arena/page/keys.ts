import type { Input } from '../protocol.js'

const CONTROLS: Record<string, keyof Input> = {
  ArrowLeft: 'left',
  KeyA: 'left',
  ArrowRight: 'right',
  KeyD: 'right',
  ArrowUp: 'thrust',
  KeyW: 'thrust',
  Space: 'fire',
}
const held = new Set<keyof Input>()
/** A tap may begin and end between two ticks. */
const tapped = new Set<keyof Input>()

addEventListener('keydown', (event) => {
  const control = CONTROLS[event.code]
  if (!control || event.ctrlKey || event.metaKey || event.altKey) return
  event.preventDefault()
  held.add(control)
  tapped.add(control)
})
addEventListener('keyup', ({ code }) => held.delete(CONTROLS[code]!))
addEventListener('blur', () => held.clear())

export function readKeys(): Input {
  const isOn = (control: keyof Input): boolean => tapped.delete(control) || held.has(control)
  return { left: isOn('left'), right: isOn('right'), thrust: isOn('thrust'), fire: isOn('fire') }
}
