import { arch, availableParallelism, cpus, loadavg, platform, totalmem } from 'node:os'

export function describeMachine(): string {
  return [
    cpus()[0]?.model.trim() ?? 'unknown processor',
    `${availableParallelism()} cores`,
    `${Math.round(totalmem() / 2 ** 30)} GiB`,
    `${platform()} ${arch()}`,
    `load ${loadavg()[0]!.toFixed(1)}`,
  ].join(', ')
}
