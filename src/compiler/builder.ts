import { add, anyOf, type Block, type Expression, type Routine, type Statement } from './form.js'

/** Collects the statements of one routine. */
export class Builder {
  /** The block being filled. */
  block: Statement[] = []
  /** How many statements have been added, at any depth. */
  size = 0
  private names = 0

  add(statement: Statement): void {
    this.size++
    this.block.push(statement)
  }

  /** A name that no other variable has. */
  name(hint: string): string {
    return hint + this.names++
  }

  /** Evaluates an expression once, and gives the name that holds it. */
  define(hint: string, value: Expression, kind: 'const' | 'let' = 'const'): string {
    const name = this.name(hint)
    this.add([kind, name, value])
    return name
  }

  /** Declares a variable that is assigned later. */
  variable(hint: string, initial: Expression = 0): string {
    return this.define(hint, initial, 'let')
  }

  assign(target: Expression, value: Expression): void {
    this.add(['assign', target, value])
  }

  increase(target: Expression, amount: Expression): void {
    this.assign(target, add(target, amount))
  }

  run(expression: Expression): void {
    this.add(['do', expression])
  }

  /** Fails if any of the conditions holds. */
  failIf(...conditions: Expression[]): void {
    this.add(['if', anyOf(...conditions), [['fail']]])
  }

  when(condition: Expression, then: () => void, otherwise?: () => void): void {
    this.add(['if', condition, this.nest(then), otherwise ? this.nest(otherwise) : []])
  }

  /** The statements that `emit` adds, as a block of their own. */
  nest(emit: () => void): Block {
    const outer = this.block
    const inner = (this.block = [])
    emit()
    this.block = outer
    return inner
  }

  /** Ends the routine. */
  finish(parameters: readonly string[], result: Expression): Routine {
    return { parameters, body: [...this.block, ['return', result]] }
  }
}
