// The types that a routine sees without importing anything.

/** What a capability's own failure rejects `host.call` with. */
interface CapabilityError extends Error {
  code: string;
}

interface Host {
  /** Any capability that the contract declares. */
  call<Result = any>(name: string, input?: unknown): Promise<Result>;
  /** End the run: this routine is not the one for this input. */
  notApplicable(reason: string): never;
  /** End the run: an agent or a person must take over. */
  needsAgent(reason: string, context?: unknown): never;
  /** End the run with a failure of the routine's own. */
  fail(code: string, message: string): never;
}
