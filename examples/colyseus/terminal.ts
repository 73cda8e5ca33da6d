import { emitKeypressEvents } from 'node:readline'
import { Client } from '@colyseus/sdk'
import { play } from './player.ts'
import { HEIGHT, WIDTH } from './protocol.ts'

const address = process.argv[2] ?? 'http://127.0.0.1:2567'
const joining = new Client(address).joinOrCreate('coins').catch((error: Error) => {
  console.error(`Could not join a game at ${address}: ${error.message}`)
  process.exit(1)
})
const { room, world, ended } = play(await joining)

let said = ''
world.onMessage('said', (text) => (said = text.slice(0, 2 * WIDTH).replace(/\p{Cc}/gu, ' ')))

world.onPacket(() => {
  const rows = Array.from({ length: HEIGHT }, () => Array<string>(WIDTH).fill('.'))
  const scores: string[] = []
  for (const { type, state, owned } of world.entities.values()) {
    rows[state.y]![state.x] = type === 'coin' ? '$' : owned ? '@' : 'x'
    if (type === 'player') scores.push(`${owned ? 'You (@)' : 'Rival (x)'}: ${state.score}`)
  }
  console.clear()
  console.log(rows.map((row) => row.join(' ')).join('\n'))
  console.log(`${scores.join('   ')}\n${said}\nThe arrow keys move, g says "Good game", and q quits.`)
})

emitKeypressEvents(process.stdin)
if (process.stdin.isTTY) process.stdin.setRawMode(true)
process.stdin.on('keypress', (_, { name, ctrl }: { name?: string; ctrl: boolean }) => {
  if (name === 'left' || name === 'right' || name === 'up' || name === 'down') world.send('move', name)
  if (name === 'g') world.send('say', 'Good game')
  if (name === 'q') void room.leave()
  if (name === 'c' && ctrl) process.exit()
})

const { code, reason } = await ended
console.log(`Left the room (${code}). ${reason}`)
process.exit()
