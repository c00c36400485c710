// Requests to the REST API.

/** @import { Problem, Value } from "../types.js" */

export const NOT_FOUND = 404;
export const CONFLICT = 409;
const PRECONDITION_FAILED = 412;

export const token = new URLSearchParams(location.search).get("token");

/** A request that the server turned down. */
export class Refusal extends Error {
  /** @param {Problem} problem */
  constructor({ status, detail }) {
    super(detail);
    this.status = status;
  }
}

/** Whether a request was turned down because what it was made for has changed. @param {unknown} error */
export const isStale = (error) => error instanceof Refusal && error.status === PRECONDITION_FAILED;

/**
 * Relative to the page, so that the panel also works under a proxy's prefix.
 * @param {string} path Unescaped, from `/api/`.
 * @param {Record<string, string | number | null | undefined>} [query]
 */
export function apiUrl(path, query = {}) {
  const url = new URL(`api/${path.split("/").map(encodeURIComponent).join("/")}`, location.href);
  for (const [name, value] of Object.entries(query)) {
    if (value !== null && value !== undefined) url.searchParams.set(name, String(value));
  }
  return url;
}

/**
 * @param {URL} url
 * @param {RequestInit} [options]
 */
export async function request(url, options = {}) {
  const headers = new Headers(options.headers);
  if (token) headers.set("Authorization", `Bearer ${token}`);
  const response = await fetch(url, { ...options, headers, cache: "no-store" }).catch(() => {
    throw new Error("The server does not answer.");
  });
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({}));
  throw new Refusal({ status: response.status, detail: problem.detail ?? response.statusText });
}

/**
 * @param {string} method
 * @param {URL} url
 * @param {Value} [body]
 * @returns {Promise<Value>}
 */
export async function call(method, url, body) {
  const text = await (await request(url, { method, body: JSON.stringify(body) })).text();
  return text ? JSON.parse(text) : null;
}

/** @type {(path: string, query?: Parameters<typeof apiUrl>[1]) => Promise<Value>} */
export const get = (path, query) => call("GET", apiUrl(path, query));

/**
 * A command for a POSIX shell that makes the same request as `call`.
 * @param {string} method
 * @param {URL} url
 * @param {Value} body
 */
export function asCurl(method, url, body) {
  /** @param {string} text */
  const quote = (text) => `'${text.replaceAll("'", "'\\''")}'`;
  const access = token ? ` -H ${quote(`Authorization: Bearer ${token}`)}` : "";
  return `curl -X ${method} ${quote(url.href)}${access} -d ${quote(JSON.stringify(body))}`;
}
