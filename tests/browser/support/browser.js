// The browsers on PATH, or those that `$CHROMIUM` and `$FIREFOX` name.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium, firefox } from "playwright-core";

/**
 * @param {string} variable
 * @param {string[]} names
 */
function find(variable, names) {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const candidates = names.flatMap((name) => folders.map((folder) => join(folder, name)));
  const path = process.env[variable] ?? candidates.find(existsSync);
  assert.ok(path, `${names[0]} is not on PATH; install it, or name it in $${variable}`);
  return path;
}

export function launch() {
  const executablePath = find("CHROMIUM", ["chromium", "chromium-browser", "google-chrome"]);
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** This channel drives an ordinary Firefox over WebDriver BiDi; the default needs Playwright's patched build. */
export function launchFirefox() {
  return firefox.launch({
    channel: "moz-firefox",
    executablePath: find("FIREFOX", ["firefox-esr", "firefox"]),
  });
}
