// The real binary, serving a project in a temporary folder.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

const TARGET = process.env.CARGO_TARGET_DIR ?? fileURLToPath(new URL("../../../target", import.meta.url));

export class Server {
  #folder = mkdtempSync(join(tmpdir(), "cutwater-"));
  /** @type {import("node:child_process").ChildProcess | undefined} */
  process;
  /** The panel's address, as the server printed it. */
  url = new URL("http://127.0.0.1:0");
  /** Its standard error since it last started. */
  log = "";

  /**
   * @param {Record<string, string>} files By their paths in the project.
   * @param {string[]} flags
   * @param {string} [profile] Which build to run, unless `$CUTWATER` names one.
   */
  constructor(files, flags, profile = "debug") {
    this.binary = resolve(process.env.CUTWATER ?? join(TARGET, profile, "cutwater"));
    this.flags = flags;
    mkdirSync(this.path(""));
    for (const [path, text] of Object.entries(files)) this.write(path, text);
  }

  /** Starts it, or starts it again on the port that it had. */
  async start() {
    const flags = ["run", "--headless", "--listen", this.url.host, ...this.flags];
    // With no ALSA devices, a sound file does not play through the machine's speakers.
    const env = { ...process.env, CUTWATER_STATE: join(this.#folder, "state"), ALSA_CONFIG_PATH: "none" };
    const child = spawn(this.binary, flags, { cwd: this.path(""), env });
    this.process = child;
    this.log = "";
    child.stderr.on("data", (text) => {
      this.log += text;
    });
    const ended = once(child, "close").then(() => assert.fail(`the server ended:\n${this.log}`));
    const [line] = await Promise.race([once(createInterface(child.stdout), "line"), ended]);
    this.url = new URL(line.match(/http\S+/)[0]);
  }

  async stop() {
    if (this.process?.kill("SIGKILL")) await once(this.process, "close");
    this.process = undefined;
  }

  async dispose() {
    await this.stop();
    rmSync(this.#folder, { recursive: true });
  }

  /** @param {string} path */
  path(path) {
    return join(this.#folder, "project", path);
  }

  /**
   * @param {string} path
   * @param {string} text
   */
  write(path, text) {
    mkdirSync(dirname(this.path(path)), { recursive: true });
    writeFileSync(this.path(path), text);
  }

  /** @param {string} path */
  read(path) {
    return readFileSync(this.path(path), "utf8");
  }

  /**
   * @param {string} method
   * @param {string} path From `/api/`.
   * @param {unknown} [body]
   */
  async call(method, path, body) {
    const token = this.url.searchParams.get("token");
    const headers = token ? { Authorization: `Bearer ${token}` } : {};
    const response = await fetch(new URL(`/api/${path}`, this.url), {
      method,
      headers,
      body: JSON.stringify(body),
    });
    const text = await response.text();
    assert.ok(response.ok, `${method} ${path}: ${text}`);
    return text && JSON.parse(text);
  }

  /** @param {string} path */
  get(path) {
    return this.call("GET", path);
  }
}
