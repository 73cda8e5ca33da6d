const SAMPLES = 60
const SECONDS = 15
/** Room for the labels, in pixels of the canvas. */
const MARGIN = { left: 64, top: 36, bottom: 28 }
const COLOURS = { json: '#ffab5e', ours: '#4fe3c1' }

/** Bytes a second. */
export type Rates = Record<keyof typeof COLOURS, number>

/** A scrolling plot of both rates, on one linear scale. Gives the function that adds a sample. */
export function createPlot(canvas: HTMLCanvasElement): (rates: Rates) => void {
  const pen = canvas.getContext('2d')!
  const { width, height } = canvas
  const floor = height - MARGIN.bottom
  const xOf = (age: number): number => width - ((width - MARGIN.left) * age) / SAMPLES
  const history: Rates[] = []

  function label(text: string, x: number, y: number, align: CanvasTextAlign): void {
    Object.assign(pen, { font: '21px system-ui, sans-serif', fillStyle: '#8b95b5', textAlign: align })
    pen.fillText(text, x, y)
  }

  return (rates) => {
    if (history.unshift(rates) > SAMPLES + 1) history.pop()
    const highest = Math.max(1000, ...history.flatMap(Object.values))
    const interval = roundedUp(highest / 4)
    const top = interval * Math.ceil(highest / interval)
    const yOf = (bytes: number): number => floor - ((floor - MARGIN.top) * bytes) / top

    pen.clearRect(0, 0, width, height)
    label('kB/s', MARGIN.left - 10, 17, 'right')
    label(`${SECONDS} s ago`, MARGIN.left, height - 5, 'left')
    label('now', width, height - 5, 'right')
    for (let bytes = 0; bytes <= top; bytes += interval) {
      label(String(bytes / 1000), MARGIN.left - 10, yOf(bytes) + 7, 'right')
      pen.fillStyle = '#232a45'
      pen.fillRect(MARGIN.left, yOf(bytes) - 1, width, 2)
    }
    canvas.ariaLabel = `Traffic in the last ${SECONDS} seconds, from 0 to ${top / 1000} kB/s`

    for (const name of ['json', 'ours'] as const) {
      pen.beginPath()
      history.forEach((sample, age) => pen.lineTo(xOf(age), yOf(sample[name])))
      pen.lineWidth = 4
      pen.strokeStyle = COLOURS[name]
      pen.stroke()
      pen.lineTo(xOf(history.length - 1), floor)
      pen.lineTo(width, floor)
      pen.fillStyle = `${COLOURS[name]}22`
      pen.fill()
    }
  }
}

/** The next of 1, 2, 5, 10, 20, 50 and so on. */
function roundedUp(value: number): number {
  const power = 10 ** Math.floor(Math.log10(value))
  return power * ([1, 2, 5].find((digit) => digit * power >= value) ?? 10)
}
