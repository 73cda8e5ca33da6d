import type { Either } from 'fp-ts/lib/Either.js'
import type { CodecIssue } from '../bits/issue.js'

// fp-ts's `Either` is plain data, so it can be made without loading fp-ts.

export function right<T>(value: T): Either<never, T> {
  return { _tag: 'Right', right: value }
}

export function left(issue: CodecIssue): Either<CodecIssue, never> {
  return { _tag: 'Left', left: issue }
}
