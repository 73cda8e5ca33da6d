import type { Median, Target } from '../../harness/suite.js'

export function targets(median: Median): Target[] {
  /** `scene` is the start of a case's name. Colyseus always has a perfect link, and nothing hidden. */
  const speed = (name: string, scene: string, link: string, metric: string, atLeast: number): Target => ({
    name: `${name}: speed over Colyseus`,
    measured: median(`${scene}/colyseus`, metric) / median(`${scene}/${link}`, metric),
    atLeast,
  })
  const cubeBytes = (link: string, atMost: number): Target => ({
    name: `Cubes, ${link}: bytes a tick`,
    measured: median(`cubes/smallest3/${link}`, 'bytes'),
    atMost,
    unit: ' B',
  })
  const wrapped = (wrapper: string): Target => ({
    name: `A field in \`${wrapper}\`: bytes against the plain field`,
    measured: median(`wrapped/${wrapper}`, 'bytes') / median('wrapped/plain', 'bytes'),
    atMost: 1.2,
  })
  // A cost of entities × clients would give 4. Each entity still has to be captured and kept once.
  const growth = (cost: string, metric: string): Target => ({
    name: `Scale: ${cost} for 4× the entities, as many seen`,
    measured: median('scale/full/reliable', metric) / median('scale/fewer-entities/reliable', metric),
    atMost: 2,
  })

  return [
    speed('Crowd, reliable server, all moving', 'crowd/100%', 'reliable', 'serverMs', 3),
    speed('Crowd, reliable server, one entity hidden from each link', 'crowd/100%', 'hidden', 'serverMs', 2),
    speed('Crowd, reliable server, 10% moving', 'crowd/10%', 'reliable', 'serverMs', 1.5),
    speed('Crowd, client, all moving', 'crowd/100%', 'reliable', 'clientMs', 4),
    speed('Crowd, client, 10% moving', 'crowd/10%', 'reliable', 'clientMs', 3.5),
    speed('Crowd, unreliable server, all moving, no loss', 'crowd/100%', 'lossless', 'serverMs', 0.8),
    speed('Crowd, unreliable server, all moving, 5% loss', 'crowd/100%', 'lossy', 'serverMs', 0.5),
    speed('Scale, reliable server', 'scale/full', 'reliable', 'serverMs', 2.5),
    speed('Scale, unreliable server, 5% loss', 'scale/full', 'lossy', 'serverMs', 1),
    {
      name: 'Scale, reliable server: memory',
      measured: median('scale/full/reliable', 'megabytes'),
      atMost: 18,
      unit: ' MB',
    },
    cubeBytes('reliable', 78),
    cubeBytes('unreliable', 185),
    wrapped('optional'),
    wrapped('since'),
    growth('time', 'serverMs'),
    growth('memory', 'megabytes'),
  ]
}
