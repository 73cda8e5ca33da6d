const SAMPLES = 60
const COLOURS = { json: '#ffab5e', ours: '#4fe3c1' }

/** Bytes a second. */
export type Rates = Record<keyof typeof COLOURS, number>

/** A scrolling plot of both rates, on one linear scale. Gives the function that adds a sample. */
export function createPlot(canvas: HTMLCanvasElement): (rates: Rates) => void {
  const pen = canvas.getContext('2d')!
  const { width, height } = canvas
  const history: Rates[] = []
  return (rates) => {
    if (history.unshift(rates) > SAMPLES + 1) history.pop()
    const top = 1.15 * Math.max(1, ...history.flatMap(Object.values))
    pen.clearRect(0, 0, width, height)
    pen.fillStyle = '#232a45'
    for (let line = 0; line <= 4; line++) pen.fillRect(0, (line * (height - 2)) / 4, width, 2)
    for (const name of ['json', 'ours'] as const) {
      const xOf = (age: number): number => width * (1 - age / SAMPLES)
      pen.beginPath()
      history.forEach((sample, age) => pen.lineTo(xOf(age), (height - 4) * (1 - sample[name] / top)))
      pen.lineWidth = 4
      pen.strokeStyle = COLOURS[name]
      pen.stroke()
      pen.lineTo(xOf(history.length - 1), height)
      pen.lineTo(width, height)
      pen.fillStyle = `${COLOURS[name]}22`
      pen.fill()
    }
  }
}
