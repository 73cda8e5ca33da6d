import type { Median, Report, Table, Target } from '../../harness/suite.js'
import { targets } from './targets.js'

const NAMES = {
  colyseus: 'Colyseus, perfect link',
  reliable: 'bitloom, reliable',
  hidden: 'bitloom, reliable, one entity hidden from each link',
  lossless: 'bitloom, unreliable, no loss, 1,200 bytes a tick',
  lossy: 'bitloom, unreliable, 5% loss, 1,200 bytes a tick',
  unbudgeted: 'bitloom, unreliable, 5% loss, no budget',
}

export function report(median: Median): Report {
  return {
    tables: [
      cubeTable(median),
      wrappedTable(median),
      crowdTable(median),
      scaleTable(median),
      interestTable(median),
    ],
    targets: [...targets(median), ...interestTargets(median)],
  }
}

function cubeTable(median: Median): Table {
  const precisions = { smallest3: 'At the step of `quatSmallest3()`', '16-bit': 'Four 16-bit fields' }
  const links = {
    colyseus: NAMES.colyseus,
    reliable: NAMES.reliable,
    unreliable: 'bitloom, unreliable, 6-tick round trip, 5% loss',
  }
  return {
    title: 'Cubes: 901 rigid bodies at equal precision, headers included',
    columns: ['Rotations', '', 'Bytes a tick', 'Share of Colyseus'],
    rows: Object.entries(precisions).flatMap(([precision, rotations]) =>
      Object.entries(links).map(([link, name]) => {
        const bytes = median(`cubes/${precision}/${link}`, 'bytes')
        return [rotations, name, bytes, bytes / median(`cubes/${precision}/colyseus`, 'bytes')]
      }),
    ),
  }
}

function wrappedTable(median: Median): Table {
  const labels = { plain: 'Plain', optional: 'In `optional`', since: 'In `since`' }
  return {
    title: 'Wrapped fields: 1,000 moving positions on a reliable link',
    columns: ['Position', 'Bytes a tick'],
    rows: Object.entries(labels).map(([wrapper, label]) => [label, median(`wrapped/${wrapper}`, 'bytes')]),
  }
}

function crowdTable(median: Median): Table {
  const rows = (moving: string, links: (keyof typeof NAMES)[]): Table['rows'] =>
    links.map((link) => [
      moving,
      NAMES[link],
      ...['serverMs', 'clientMs', 'bytes'].map((metric) => median(`crowd/${moving}/${link}`, metric)),
    ])
  return {
    title: 'Crowd: 1,000 entities and 64 clients; 3 decode, or all where unreliable',
    columns: ['Moving', '', 'Server, ms a tick', 'Client, ms a tick', 'Bytes a client and tick'],
    rows: [
      ...rows('10%', ['colyseus', 'reliable', 'lossy']),
      ...rows('100%', ['colyseus', 'reliable', 'hidden', 'lossless', 'lossy', 'unbudgeted']),
    ],
  }
}

function scaleTable(median: Median): Table {
  const row = (labels: string[], name: string): (string | number)[] => [
    ...labels,
    ...['serverMs', 'megabytes', 'bytes'].map((metric) => median(`scale/${name}`, metric)),
  ]
  return {
    title: 'Scale: 256 clients with sliding views, a tenth of the entities moving',
    columns: ['', 'Entities', 'Each sees', 'Server, ms a tick', 'Server, MB', 'Bytes a client and tick'],
    rows: [
      row([NAMES.colyseus, '10,000', '500'], 'full/colyseus'),
      row([NAMES.reliable, '10,000', '500'], 'full/reliable'),
      row([NAMES.unbudgeted, '10,000', '500'], 'full/lossy'),
      row([NAMES.reliable, '2,500', '500'], 'fewer-entities/reliable'),
      row([NAMES.reliable, '10,000', '125'], 'fewer-seen/reliable'),
    ],
  }
}

function interestTable(median: Median): Table {
  const metrics = ['seen', 'updateMs', 'tickMs', 'packetsMs', 'ofWholeTick', 'ofTickAlone']
  return {
    title: 'Interest: 20,000 entities and 64 moving viewers on reliable links',
    columns: [
      'Moving',
      'Each sees',
      'Update, ms',
      '`tick()`, ms',
      'Packets, ms',
      'Update over both',
      'Over `tick()` alone',
    ],
    rows: Object.entries({ '10%': '10%', '100%': '100%', '10%/filter': '10%, with a filter' }).map(
      ([moving, label]) => [label, ...metrics.map((metric) => median(`interest/${moving}`, metric))],
    ),
  }
}

function interestTargets(median: Median): Target[] {
  return ['10%', '100%'].map((moving) => ({
    name: `Interest, ${moving} moving: an update against the tick and its packets`,
    measured: median(`interest/${moving}`, 'ofWholeTick'),
    atMost: 1,
  }))
}
