import { demand, show } from '../../../bits/fault.js'

export function checkOwner(owner: string | undefined, caller: string): string | undefined {
  if (owner === undefined || typeof owner === 'string') return owner
  demand(false, caller, `the owner must be a client's name or undefined, got ${show(owner)}`)
}

export function checkTeam(team: string | undefined, caller: string): string | undefined {
  if (team === undefined || typeof team === 'string') return team
  demand(false, caller, `the team must be a string or undefined, got ${show(team)}`)
}

export function checkFlag(flag: boolean, name: string, caller: string): boolean {
  if (typeof flag === 'boolean') return flag
  demand(false, caller, `${name} must be a boolean, got ${show(flag)}`)
}
