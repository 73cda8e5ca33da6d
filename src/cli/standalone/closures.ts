import { Session, type Runtime } from 'node:inspector'

export type Variables = Readonly<Record<string, unknown>>

/** Where a function was written, and what it can see. */
export interface Closure {
  /** The URL of its module. */
  readonly url: string
  /** The variables of the functions and blocks around it, innermost first. */
  readonly scopes: readonly Variables[]
  /** The variables at the top of its module, imports included. */
  readonly moduleScope: Variables
}

interface Scope {
  readonly description: string
  readonly object: Variables
}

const MAILBOX = 'bitloom.mailbox'

// Asking is slow, and the answers hold for as long as the process runs.
const closures = new WeakMap<object, Closure | undefined>()
const urls = new Map<string, string>()
const scriptIds = new Map<string, string>()

/**
 * Looks inside this process's own functions, which the language has no means for. It asks V8's inspector, through a
 * session that stays in the process and opens no port.
 */
export class ClosureReader {
  private readonly session = new Session()
  private isListing = false
  /** Values pass to and from the inspector through this object, since its messages hold only handles. */
  private readonly mailbox: { value?: unknown } = {}
  private readonly mailboxId: string

  constructor() {
    this.session.connect()
    Reflect.set(globalThis, MAILBOX, this.mailbox)
    this.mailboxId = this.handleFrom('Runtime.evaluate', { expression: `globalThis['${MAILBOX}']` })
    Reflect.deleteProperty(globalThis, MAILBOX)
  }

  /** Gives `undefined` for a function that has no source, such as `Math.floor` or a bound one. */
  closureOf(fn: object): Closure | undefined {
    if (!closures.has(fn)) closures.set(fn, this.inspect(fn))
    return closures.get(fn)
  }

  /** The text of a loaded module as it runs, so after any loader has stripped its types. */
  sourceOf(url: string): string | undefined {
    this.listScripts()
    const scriptId = scriptIds.get(url)
    return (
      scriptId && this.ask<{ scriptSource: string }>('Debugger.getScriptSource', { scriptId }).scriptSource
    )
  }

  isLoaded(url: string): boolean {
    if (scriptIds.size === 0) this.listScripts()
    return scriptIds.has(url)
  }

  close(): void {
    this.session.disconnect()
  }

  private listScripts(): void {
    if (this.isListing) return
    this.isListing = true
    this.session.on('Debugger.scriptParsed', ({ params: { scriptId, url } }) => {
      urls.set(scriptId, url)
      scriptIds.set(url, scriptId)
    })
    this.ask('Debugger.enable')
  }

  private inspect(fn: object): Closure | undefined {
    this.mailbox.value = fn
    const objectId = this.onMailbox('function () { return this.value }')
    const { internalProperties = [] } = this.ask<Runtime.GetPropertiesReturnType>('Runtime.getProperties', {
      objectId,
      ownProperties: true,
    })
    const [location, list] = ['[[FunctionLocation]]', '[[Scopes]]'].map(
      (wanted) => internalProperties.find(({ name }) => name === wanted)?.value,
    )
    if (!location || !list) return undefined
    this.onMailbox('function (list) { this.value = list }', list.objectId)
    // The last scope is the global one.
    const scopes = Array.from(this.mailbox.value as Scope[]).slice(0, -1)
    const isModule = ({ description }: Scope): boolean => description.startsWith('Module')
    const { scriptId } = location.value as { scriptId: string }
    if (!urls.has(scriptId)) this.listScripts()
    return {
      url: urls.get(scriptId) ?? '',
      scopes: scopes
        .filter((scope) => !isModule(scope) && scope.description !== 'Script')
        .map(({ object }) => object),
      moduleScope: scopes.find(isModule)?.object ?? {},
    }
  }

  private onMailbox(functionDeclaration: string, argument?: string): string {
    return this.handleFrom('Runtime.callFunctionOn', {
      objectId: this.mailboxId,
      functionDeclaration,
      arguments: argument ? [{ objectId: argument }] : [],
    })
  }

  private handleFrom(method: string, parameters: object): string {
    return this.ask<{ result: Runtime.RemoteObject }>(method, parameters).result.objectId!
  }

  /** A session with its own thread answers before `post` returns. */
  private ask<R>(method: string, parameters: object = {}): R {
    let answer: { error: Error | null; result: unknown } | undefined
    this.session.post(method, parameters, (error, result) => (answer = { error, result }))
    if (answer!.error) throw answer!.error
    return answer!.result as R
  }
}
