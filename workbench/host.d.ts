// The types that a routine sees without importing anything.

/** What a capability's own failure rejects `host.call` with. */
interface CapabilityError extends Error {
  code: string;
}

interface HttpRequest {
  service: string;
  /** Under the granted URL; or a whole URL under it, as in a Link header. */
  path: string;
  method?: string;
  query?: Record<string, string | number | boolean | (string | number | boolean)[]>;
  headers?: Record<string, string>;
  /** Text is sent as it is, and anything else as JSON. */
  body?: unknown;
  /** By default, a body that the server calls JSON is parsed, and any other is text. */
  response?: "json" | "text";
  encoding?: string;
  /** The statuses outside 2xx that do not reject, or true for all. */
  allow_status?: number[] | boolean;
  timeout_ms?: number;
}

interface Host {
  call(name: "files.read", input: { root: string; path: string; encoding?: string }): Promise<{ text: string }>;
  call(name: "files.list", input: { root: string; path: string }): Promise<{ entries: string[] }>;
  call(name: "files.write", input: { root: string; path: string; text: string }): Promise<{}>;
  call<Body = any>(name: "http.request", input: HttpRequest): Promise<{ status: number; headers: Record<string, string>; body: Body }>;
  /** Any other capability that the contract declares. */
  call<Result = any>(name: string, input?: unknown): Promise<Result>;
  /** End the run: this routine is not the one for this input. */
  notApplicable(reason: string): never;
  /** End the run: an agent or a person must take over. */
  needsAgent(reason: string, context?: unknown): never;
  /** End the run with a failure of the routine's own. */
  fail(code: string, message: string): never;
}
