// One buyer's calls to the public API, by the retry rule of docs/api.md.
import { ask } from "../server.js";
import { logRequest } from "./log.js";

const TIMEOUT_MS = 5000;
const MAX_ATTEMPTS = 3; // after that the buyer decides when to send it again

const NO_ANSWER = { ok: false, final: false, status: 0 };

// A refusal with no code is a proxy's. Like `unauthenticated`, it says nothing about an earlier attempt.
const isFinalRefusal = (status, code) => status < 500 && code !== undefined && !["token_in_use", "unauthenticated"].includes(code);

// A request is {method, path, body?, role?, logged?}. An answer is {ok, final, status, code?, body?}.
export class Client {
  #jwts; // a promise of one for each role
  #closing = new AbortController();

  constructor(buyer) {
    this.buyer = buyer;
  }

  // close makes every call that is waiting throw an AbortError, so that none goes on under the next buyer's name.
  close() {
    this.#closing.abort();
  }

  async sleep(ms) {
    await new Promise((resolve) => setTimeout(resolve, ms));
    this.#closing.signal.throwIfAborted();
  }

  // retry repeats an attempt until its answer is final. If the last one is not, the request may or may not have taken effect.
  async retry(attempt, beforeRetry) {
    for (let made = 1; ; made++) {
      const answer = await attempt();
      if (answer.final || made === MAX_ATTEMPTS) return answer;
      beforeRetry(answer);
      await this.sleep(1000 * ((answer.retryAfter || 0.5) + Math.random() / 2)); // jitter spreads a crowd
    }
  }

  // send makes one attempt. If its JWT is refused, it gets a new one first.
  async send(request) {
    const answer = await this.#exchange(request);
    return answer.status === 401 ? this.#exchange(request) : answer;
  }

  async #exchange(request) {
    const signal = AbortSignal.any([this.#closing.signal, AbortSignal.timeout(TIMEOUT_MS)]);
    const jwts = (this.#jwts ??= ask("jwts", { buyer: this.buyer }, signal));
    const jwt = await jwts.then((byRole) => byRole[request.role ?? "buyer"], () => undefined);
    const answer = jwt ? await fetchAnswer(request, jwt, signal).catch(() => NO_ANSWER) : NO_ANSWER;
    this.#closing.signal.throwIfAborted();
    if ((!jwt || answer.status === 401) && this.#jwts === jwts) this.#jwts = undefined;
    if (jwt && request.logged !== false) logRequest(request, jwt, answer);
    return answer;
  }
}

async function fetchAnswer({ method, path, body }, jwt, signal) {
  const response = await fetch(path, { method, headers: { Authorization: `Bearer ${jwt}` }, body: JSON.stringify(body), signal });
  const { ok, status, headers } = response;
  // A success whose body is cut short throws, and so counts as no answer.
  const content = ok && status !== 204 ? await response.json() : await response.json().catch(() => undefined);
  const code = content?.code;
  return { ok, final: ok || isFinalRefusal(status, code), status, code, body: content, retryAfter: Number(headers.get("Retry-After")) };
}
