/** Standard output or standard error. */
export interface Channel {
  readonly isTerminal: boolean
  /** Settles once the system has taken the data. */
  write(data: string | Uint8Array): Promise<void>
}

/** What a command knows of the process that runs it. Tests give their own. */
export interface Terminal {
  /** Opens standard input. */
  stdin(): AsyncIterable<Uint8Array>
  /** The size of standard input, if it is a file. */
  readonly stdinSize?: number | undefined
  readonly stdout: Channel
  readonly stderr: Channel
  readonly env: Readonly<Record<string, string | undefined>>
  /** Sees to it that a temporary file is removed, even if the process is interrupted. */
  removeOnExit(path: string): Promise<void>
}

export type ChannelName = 'stdout' | 'stderr'

/** The part of a terminal that messages need. */
type Screen = Pick<Terminal, ChannelName | 'env'>

const COLOURS = { red: 31, green: 32, yellow: 33 }

export type Colour = keyof typeof COLOURS

/** Colours text that goes to a terminal, unless the user has asked for none. */
export function paint(text: string, colour: Colour, terminal: Screen, channel: ChannelName): string {
  const { NO_COLOR, TERM } = terminal.env
  const isWanted = terminal[channel].isTerminal && !NO_COLOR && TERM !== 'dumb'
  return isWanted ? `\x1b[${COLOURS[colour]}m${text}\x1b[39m` : text
}

/** Prints one line on standard error. The message may quote a file, so control characters are taken out. */
export async function report(terminal: Screen, level: 'error' | 'warning', message: string): Promise<void> {
  const label = paint(`${level}:`, level === 'error' ? 'red' : 'yellow', terminal, 'stderr')
  const line = message
    .trim()
    .replace(/\s*\n\s*/g, ' ')
    .replace(/\p{Cc}/gu, '\ufffd')
  // With standard error closed, there is nowhere left to complain.
  await terminal.stderr.write(`${label} ${line}\n`).catch(() => {})
}
