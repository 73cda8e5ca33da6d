/** A map whose keys are sequences. It is looked up for each of millions of fields, so no key is ever built. */
export class Trie<T> {
  value: T | undefined = undefined
  // Most nodes have one branch, which needs no `Map`.
  private firstKey: unknown = undefined
  private first: Trie<T> | undefined = undefined
  private others: Map<unknown, Trie<T>> | undefined = undefined

  find(key: unknown): Trie<T> | undefined {
    return key === this.firstKey ? this.first : this.others?.get(key)
  }

  /** Like `find`, but adds the branch if there is none. */
  at(key: unknown): Trie<T> {
    const found = this.find(key)
    if (found) return found
    const branch = new Trie<T>()
    if (this.first) (this.others ??= new Map()).set(key, branch)
    else [this.firstKey, this.first] = [key, branch]
    return branch
  }
}
