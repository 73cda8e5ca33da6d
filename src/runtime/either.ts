import type { CodecIssue } from '../bits/issue.js'

/**
 * A failure or a success, told apart by `_tag`. It has the shape of fp-ts's `Either`, so each is assignable to the
 * other, and you need not have fp-ts to use it.
 */
export type Either<E, A> = Left<E> | Right<A>

/** The failed case of an {@link Either}. */
export interface Left<E> {
  readonly _tag: 'Left'
  /** What went wrong. */
  readonly left: E
}

/** The successful case of an {@link Either}. */
export interface Right<A> {
  readonly _tag: 'Right'
  /** The result. */
  readonly right: A
}

export function right<T>(value: T): Either<never, T> {
  return { _tag: 'Right', right: value }
}

export function left(issue: CodecIssue): Either<CodecIssue, never> {
  return { _tag: 'Left', left: issue }
}
