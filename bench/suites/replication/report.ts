import type { Median, Report } from '../../harness/suite.js'

const NAMES = { colyseus: 'Colyseus', reliable: 'bitloom, reliable', unreliable: 'bitloom, unreliable' }

export function report(median: Median): Report {
  const ratio = (first: string, second: string, metric: string): number =>
    median(first, metric) / median(second, metric)
  const cubeShare = (contender: string): number => ratio(`cubes/${contender}`, 'cubes/colyseus', 'bytes')
  const speedUp = (moving: string, metric: string): number =>
    ratio(`crowd/${moving}/colyseus`, `crowd/${moving}/reliable`, metric)
  const growth = (metric: string): number =>
    ratio('scale/full/reliable', 'scale/fewer-entities/reliable', metric)
  const cubeRow = (label: string, contender: string): (string | number)[] => [
    label,
    median(`cubes/${contender}`, 'bytes'),
    cubeShare(contender),
  ]
  const scaleRow = (labels: string[], name: string): (string | number)[] => [
    ...labels,
    ...['serverMs', 'megabytes', 'bytes'].map((metric) => median(`scale/${name}`, metric)),
  ]

  return {
    tables: [
      {
        title: 'Cubes: 901 rigid bodies, headers included',
        columns: ['', 'Bytes a tick', 'Share of Colyseus'],
        rows: [
          cubeRow('Colyseus, perfect link', 'colyseus'),
          cubeRow(NAMES.reliable, 'reliable'),
          cubeRow(`${NAMES.unreliable}, 6-tick round trip, 5% loss`, 'unreliable'),
        ],
      },
      {
        title:
          'Crowd: 1,000 entities and 64 clients; 3 decode, or all where unreliable, with 1,200 bytes a tick each',
        columns: ['Moving', '', 'Server, ms a tick', 'Client, ms a tick', 'Bytes a client and tick'],
        rows: ['10%', '100%'].flatMap((moving) =>
          Object.entries(NAMES).map(([contender, name]) => [
            moving,
            name,
            ...['serverMs', 'clientMs', 'bytes'].map((metric) =>
              median(`crowd/${moving}/${contender}`, metric),
            ),
          ]),
        ),
      },
      {
        title: 'Scale: 256 clients with sliding views, a tenth of the entities moving',
        columns: ['', 'Entities', 'Each sees', 'Server, ms a tick', 'Server, MB', 'Bytes a client and tick'],
        rows: [
          scaleRow([NAMES.colyseus, '10,000', '500'], 'full/colyseus'),
          scaleRow([NAMES.reliable, '10,000', '500'], 'full/reliable'),
          scaleRow([NAMES.reliable, '2,500', '500'], 'fewer-entities/reliable'),
          scaleRow([NAMES.reliable, '10,000', '125'], 'fewer-seen/reliable'),
        ],
      },
    ],
    targets: [
      { name: "Cubes, reliable: share of Colyseus's bytes", measured: cubeShare('reliable'), atMost: 0.2 },
      {
        name: "Cubes, unreliable: share of Colyseus's bytes",
        measured: cubeShare('unreliable'),
        atMost: 0.4,
      },
      {
        name: 'Crowd, server, all moving: speed over Colyseus',
        measured: speedUp('100%', 'serverMs'),
        atLeast: 3,
      },
      {
        name: 'Crowd, server, 10% moving: speed over Colyseus',
        measured: speedUp('10%', 'serverMs'),
        atLeast: 1.5,
      },
      {
        name: 'Crowd, client, all moving: speed over Colyseus',
        measured: speedUp('100%', 'clientMs'),
        atLeast: 5,
      },
      {
        name: 'Crowd, client, 10% moving: speed over Colyseus',
        measured: speedUp('10%', 'clientMs'),
        atLeast: 5,
      },
      {
        name: "Crowd, unreliable server, all moving: share of Colyseus's time",
        measured: ratio('crowd/100%/unreliable', 'crowd/100%/colyseus', 'serverMs'),
        atMost: 2,
      },
      // A cost of entities × clients would give 4. Each entity still has to be captured and kept once.
      { name: 'Scale: time for 4× the entities, as many seen', measured: growth('serverMs'), atMost: 2 },
      { name: 'Scale: memory for 4× the entities, as many seen', measured: growth('megabytes'), atMost: 2 },
    ],
  }
}
