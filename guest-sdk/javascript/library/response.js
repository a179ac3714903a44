// `waitForResponse`, and the responses that it gives.

import host from "refrain:browser/page@0.1.0";
import { STEP_TIMEOUT, StepError, fromHost, how, now, text, unmet } from "refrain:host";
import { restrict } from "refrain:surface";

/** @import * as api from "refrain" */
/** @typedef {{mark: number, method: string, url: string, status: number, json?: api.Value}} Exchange */
/** @typedef {(response: api.Response) => boolean | Promise<boolean>} Test */

/** @implements {api.Request} */
class Request {
  #exchange;

  /** @param {Exchange} exchange */
  constructor(exchange) {
    this.#exchange = exchange;
  }

  url() {
    return this.#exchange.url;
  }

  method() {
    return this.#exchange.method;
  }
}

/** @implements {api.Response} */
class Response {
  #exchange;

  /** @param {Exchange} exchange */
  constructor(exchange) {
    this.#exchange = exchange;
  }

  url() {
    return this.#exchange.url;
  }

  status() {
    return this.#exchange.status;
  }

  ok() {
    return this.status() >= 200 && this.status() < 300;
  }

  request() {
    return new Request(this.#exchange);
  }

  async json() {
    if (this.#exchange.json === undefined) throw unmet(`the response from ${this.url()} is not JSON`);
    return this.#exchange.json;
  }
}

restrict(Request, "request");
restrict(Response, "response");

/** @type {api.Page["waitForResponse"]} */
export function waitForResponse(wanted, { timeout = STEP_TIMEOUT } = {}) {
  const [test, { stack }] = [testFor(wanted), new Error()];
  /** @type {number} */
  let mark = now(() => fromHost(host.markResponses(how())));
  return lazily(async () => {
    const passedOver = [];
    let why = "the awaited response did not come";
    try {
      for (const end = Date.now() + timeout; Date.now() <= end; ) {
        /** @type {Exchange} */
        const exchange = now(() => fromHost(host.readNextResponse(mark, how({ timeout }))));
        const response = new Response(exchange);
        if (await test(response)) return response;
        passedOver.push(`${exchange.method} ${exchange.url} (${exchange.status})`);
        mark = exchange.mark;
      }
    } catch (error) {
      if (!(error instanceof StepError)) throw error;
      why = error.message;
    }
    const failure = unmet(passedOver.length ? `${why}. These did not fit: ${passedOver.slice(-3).join(", ")}` : why);
    // An error's place comes from its stack, which by now has no line of the script.
    throw Object.assign(failure, { stack });
  });
}

/** @param {unknown} wanted @returns {Test} */
function testFor(wanted) {
  if (typeof wanted === "function") return /** @type {Test} */ (wanted);
  const pattern = wanted instanceof RegExp ? wanted : globToRegExp(text(wanted, "a response's pattern"));
  return (response) => response.url().search(pattern) >= 0;
}

/** Playwright's globs: `*` stays within a segment, `**` does not, and `{a,b}` is a choice. @param {string} glob */
function globToRegExp(glob) {
  const literal = (/** @type {string} */ part) => part.replace(/[^\w]/g, "\\$&");
  const source = glob.replace(/\/\*\*(?=\/)|\*+|\{[^{}]*\}|[^]/g, (part) => {
    if (part === "/**") return "(/.*)?";
    if (part.startsWith("*")) return part === "*" ? "[^/]*" : ".*";
    return part.length > 1 ? `(${part.slice(1, -1).split(",").map(literal).join("|")})` : literal(part);
  });
  return new RegExp(`^${glob.startsWith("/") ? "\\w+://[^/]*" : ""}${source}$`);
}

/**
 * A promise whose work starts once it is awaited. Steps block, so an earlier wait would keep back the step that it waits for.
 * @template T @param {() => Promise<T>} work @returns {Promise<T>}
 */
function lazily(work) {
  /** @type {Promise<T> | undefined} */
  let promise;
  const start = () => (promise ??= Promise.resolve().then(work));
  return {
    then: (onValue, onFailure) => start().then(onValue, onFailure),
    catch: (onFailure) => lazily(() => start().catch(onFailure)),
    finally: (onEnd) => lazily(() => start().finally(onEnd)),
    [Symbol.toStringTag]: "Promise",
  };
}
