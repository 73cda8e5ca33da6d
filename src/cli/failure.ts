import { getSystemErrorMap } from 'node:util'

/** Ends a command with exit code 1: the data is bad, a check failed, or the output could not be written. */
export class Failure extends Error {
  readonly exitCode: 1 | 2 = 1
}

/** Ends a command with exit code 2: the arguments are wrong, or name something that cannot be opened. */
export class WrongCall extends Failure {
  override readonly exitCode = 2
}

/** The code of one of Node's errors, such as `ENOENT`. */
export function codeOf(thrown: unknown): string | undefined {
  return (thrown as NodeJS.ErrnoException | undefined)?.code
}

/** What went wrong, in words. A system error loses its code and the name of the call. */
export function causeOf(thrown: unknown): string {
  if (!(thrown instanceof Error)) return String(thrown)
  const { errno } = thrown as NodeJS.ErrnoException
  return (errno === undefined ? undefined : getSystemErrorMap().get(errno)?.[1]) ?? thrown.message
}
