// The keyboard, and the buttons of a touch screen.
import type { Controls } from '../protocol.js'

type Control = keyof Controls

const KEYS: Record<string, Control> = {
  ArrowLeft: 'left',
  KeyA: 'left',
  ArrowRight: 'right',
  KeyD: 'right',
  ArrowUp: 'thrust',
  KeyW: 'thrust',
  Space: 'fire',
}
/** By key code, or by the id of a finger. */
const held = new Map<string | number, Control>()
/** A tap may begin and end between two ticks. */
const tapped = new Set<Control>()

function press(source: string | number, control: Control): void {
  held.set(source, control)
  tapped.add(control)
}

/** Whether a key is for the panel: a focused slider takes the arrows, and a focused switch the space bar. */
function isForPanel({ target, code }: KeyboardEvent): boolean {
  if (!(target instanceof HTMLInputElement)) return false
  return target.type === 'range' ? code.startsWith('Arrow') : code === 'Space'
}

addEventListener('keydown', (event) => {
  if (event.code === 'Escape' && event.target instanceof HTMLElement) event.target.blur()
  const control = KEYS[event.code]
  if (!control || isForPanel(event) || event.ctrlKey || event.metaKey || event.altKey) return
  event.preventDefault()
  press(event.code, control)
})
addEventListener('keyup', ({ code }) => held.delete(code))
addEventListener('blur', () => held.clear())

for (const button of document.querySelectorAll<HTMLButtonElement>('#pad button')) {
  button.addEventListener('pointerdown', ({ pointerId }) => press(pointerId, button.value as Control))
  button.addEventListener('contextmenu', (event) => event.preventDefault())
}
addEventListener('pointerup', ({ pointerId }) => held.delete(pointerId))
addEventListener('pointercancel', ({ pointerId }) => held.delete(pointerId))

// Unfocuses a switch after a click, so that the space bar fires again.
addEventListener('click', ({ target, detail }) => {
  if (detail > 0 && target instanceof HTMLElement) target.closest('.switch')?.querySelector('input')?.blur()
})

/** What the next tick will get, unless something changes. */
export function peekControls(): Controls {
  const on = new Set([...held.values(), ...tapped])
  return { left: on.has('left'), right: on.has('right'), thrust: on.has('thrust'), fire: on.has('fire') }
}

export function takeControls(): Controls {
  const controls = peekControls()
  tapped.clear()
  return controls
}
