// Taken from this file's own address, because a proxy may add a prefix and a station's page lies elsewhere.
const root = new URL("..", import.meta.url);

export const answerLimit = 10_000;
const firstRetry = 500;
const slowestRetry = 5000;

/** A request that failed. Its status is 0 if the server did not answer, and it is overdue if it was given up on. */
export class Refusal extends Error {
  constructor(message, response, overdue = false) {
    super(message);
    this.overdue = overdue;
    this.status = response?.status ?? 0;
    this.retryAfter = 1000 * Number(response?.headers.get("Retry-After") ?? 0);
  }

  get needsToken() {
    return this.status === 401 || this.status === 403;
  }
}

/** Returns the response to a request, or throws a Refusal with the server's reason. */
export async function request(path, token, { headers, ...options } = {}) {
  // A link that has been through a word processor can bring a curly quote along. No token holds one, nor can a header.
  token = token?.replace(/[^!-~]/g, "");
  let response;
  try {
    response = await fetch(new URL(path, root), {
      signal: AbortSignal.timeout(answerLimit),
      headers: { ...headers, ...(token && { Authorization: `Bearer ${token}` }) },
      ...options,
    });
  } catch (failure) {
    throw new Refusal("the server cannot be reached", null, failure.name === "TimeoutError");
  }
  if (!response.ok) throw new Refusal((await response.text().catch(() => "")).trim() || response.statusText, response);
  return response;
}

export function channelPath(name, route) {
  return `channels/${encodeURIComponent(name)}/${route}`;
}

/** Hands the user a route's answer as a file, and returns the response. A plain link could not carry the token. */
export async function save(path, token, fileName, options) {
  const response = await request(path, token, options);
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), answerLimit);
  return response;
}

/** Waits longer after each failure. */
export class Backoff {
  #pause = firstRetry;

  reset() {
    this.#pause = firstRetry;
  }

  wait(failure) {
    // Viewers who were cut off together should not all come back together.
    const pause = failure?.retryAfter ? failure.retryAfter * (1 + Math.random() / 2) : this.#pause * (0.5 + Math.random());
    this.#pause = Math.min(2 * this.#pause, slowestRetry);
    return sleep(pause);
  }
}

export function sleep(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}
