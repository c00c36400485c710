// A panel open in the browser, handled as a user does: by the roles and names of its parts.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { launch } from "./browser.js";
import { Link } from "./link.js";
import { Server } from "./server.js";

/** @import { Locator, Page } from "playwright-core" */

const PATIENCE_MS = Number(process.env.PATIENCE_MS ?? 60_000);
const DESKTOP = { viewport: { width: 1280, height: 900 } };
export const PHONE = { viewport: { width: 390, height: 800 }, hasTouch: true, isMobile: true };

/** @type {ReturnType<typeof launch> | undefined} */
let browser;

export async function closeBrowser() {
  await (await browser)?.close();
}

/**
 * Tries `check` until it no longer throws.
 * @param {() => unknown} check
 */
export async function eventually(check) {
  for (const deadline = Date.now() + PATIENCE_MS; ; await setTimeout(25)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

/**
 * @param {() => unknown} read
 * @param {unknown} expected
 */
export const becomes = (read, expected) => eventually(async () => assert.deepEqual(await read(), expected));

/**
 * @param {() => Promise<number | number[]>} read
 * @param {number | number[]} expected
 * @param {number} tolerance
 */
export function nears(read, expected, tolerance) {
  return eventually(async () => {
    const actual = [await read()].flat();
    const isNear = [expected].flat().every((part, index) => Math.abs(part - actual[index]) <= tolerance);
    assert.ok(isNear, `${actual} is not within ${tolerance} of ${expected}`);
  });
}

/**
 * @param {Locator} element
 * @param {RegExp} pattern
 */
export const reads = (element, pattern) =>
  eventually(async () => assert.match(await element.innerText(), pattern));

export class Panel {
  /**
   * @param {Page} page
   * @param {Link} [link] What lies between it and the server.
   */
  constructor(page, link) {
    this.page = page;
    this.link = link;
    this.picture = this.find("application", "Picture");
  }

  /**
   * @param {Parameters<Page["getByRole"]>[0]} role
   * @param {string} name
   */
  find(role, name) {
    return this.page.getByRole(role, { name, exact: true });
  }

  /** @param {string} name */
  press(name) {
    return this.find("button", name).click();
  }

  /** Opens a button's menu, and picks from it. */
  async choose(button, item) {
    await this.press(button);
    await this.find("menuitem", item).click();
  }

  /** The name and the bytes of the file that a button gives. */
  async download(button) {
    const [download] = await Promise.all([this.page.waitForEvent("download"), this.press(button)]);
    return [download.suggestedFilename(), readFileSync(await download.path())];
  }

  /**
   * @param {"spinbutton" | "textbox"} role
   * @param {string} name
   * @param {string} text
   */
  async enter(role, name, text) {
    await this.find(role, name).fill(text);
    await this.page.keyboard.press("Enter");
  }

  /** @param {string | RegExp} text */
  says(text) {
    return this.page.getByText(text).first().waitFor();
  }

  /**
   * The preview's colour at a place, in channels from 0 to 1.
   * @param {number[]} [place]
   * @param {Locator} [canvas] In place of the preview.
   * @returns {Promise<number[]>}
   */
  colour(place = [0.5, 0.5], canvas = this.picture) {
    return canvas.evaluate((canvas, [u, v]) => {
      const context = new OffscreenCanvas(1, 1).getContext("2d");
      context.drawImage(canvas, -Math.floor(u * canvas.width), -Math.floor(v * canvas.height));
      return [...context.getImageData(0, 0, 1, 1).data.slice(0, 3)].map((byte) => byte / 255);
    }, place);
  }

  /** Waits for a colour at the preview's centre. The default tolerance is what its JPEG needs. */
  shows(colour, tolerance = 0.03) {
    return nears(() => this.colour(), colour, tolerance);
  }

  /** Waits until a handle's grip is at a point of the page, to within a layout's rounding. */
  hasGripAt(name, { x, y }) {
    return nears(async () => Object.values(await this.spot(this.find("button", name))), [x, y], 2);
  }

  /**
   * A place within an element, in the page's pixels.
   * @param {Locator} element
   * @param {number[]} [place]
   */
  async spot(element, [u, v] = [0.5, 0.5]) {
    await element.scrollIntoViewIfNeeded();
    const { x, y, width, height } = await element.boundingBox();
    return { x: x + u * width, y: y + v * height };
  }

  /**
   * @param {{x: number, y: number}} from
   * @param {{x: number, y: number}} to
   * @param {() => Promise<unknown>} [meanwhile] Runs before the button is let go.
   */
  async drag(from, to, meanwhile) {
    const { mouse } = this.page;
    await mouse.move(from.x, from.y);
    await mouse.down();
    await mouse.move(to.x, to.y, { steps: 4 });
    await meanwhile?.();
    await mouse.up();
  }

  /**
   * Fingers on the screen. Each call says where all of them are now; `"lift"` and `"cancel"` end the touch.
   * @returns {Promise<(...points: ({x: number, y: number} | "lift" | "cancel")[]) => Promise<unknown>>}
   */
  async fingers() {
    const input = await this.page.context().newCDPSession(this.page);
    let down = 0;
    return (...points) => {
      const ending = { lift: "touchEnd", cancel: "touchCancel" }[points[0]];
      const touchPoints = ending ? [] : points.map((point, id) => ({ ...point, id }));
      const type = ending ?? (touchPoints.length > down ? "touchStart" : "touchMove");
      down = touchPoints.length;
      return input.send("Input.dispatchTouchEvent", { type, touchPoints });
    };
  }

  /**
   * Drags with one finger for each pair of points.
   * @param {{x: number, y: number}[][]} strokes
   */
  async swipe(...strokes) {
    const touch = await this.fingers();
    for (const share of [0, 0.25, 0.5, 0.75, 1]) {
      await touch(
        ...strokes.map(([a, b]) => ({ x: a.x + share * (b.x - a.x), y: a.y + share * (b.y - a.y) })),
      );
    }
    await touch("lift");
  }

  /** Waits until the server has dealt with all that this panel has sent, and the panel has heard the outcome. */
  settle() {
    return this.page.evaluate(async () => {
      const [{ inTurn }, { catchUp }] = await Promise.all([
        import("./state/updates.js"),
        import("./server/socket.js"),
      ]);
      await inTurn({ task: catchUp });
    });
  }
}

/**
 * @typedef {object} Setting
 * @property {string} effect
 * @property {Record<string, string>} [files]
 * @property {string[]} [flags]
 * @property {import("playwright-core").BrowserContextOptions} [device]
 * @property {boolean} [linked] Whether the first panel is behind a `Link`.
 */

/**
 * A test with a server and a panel of its own. It fails on any uncaught error or breach of the page's policy.
 * @param {string} name
 * @param {Setting} setting
 * @param {(panel: Panel, server: Server, another: () => Promise<Panel>) => Promise<void>} run
 */
export function scenario(name, { effect, files = {}, flags = [], device = DESKTOP, linked }, run) {
  test(name, async (t) => {
    const server = new Server(files, ["--size", "160x120", "--effect", effect, ...flags]);
    browser ??= launch();
    const context = await (await browser).newContext({
      ...device,
      permissions: ["clipboard-read", "clipboard-write"],
    });
    t.after(() => context.close().finally(() => server.dispose()));
    context.setDefaultTimeout(PATIENCE_MS);
    /** @type {string[]} */
    const errors = [];
    context.on("weberror", (error) => errors.push(error.error().stack));
    context.on(
      "console",
      (line) => line.text().includes("Content Security Policy") && errors.push(line.text()),
    );

    /** @param {Link} [link] */
    async function open(link) {
      const panel = new Panel(await context.newPage(), link);
      await panel.page.goto((link ?? server).url.href);
      await becomes(() => panel.find("combobox", "Effect").inputValue(), effect);
      await becomes(() => panel.picture.getAttribute("width"), "160");
      return panel;
    }

    await server.start();
    const link = linked ? await new Link(server.url).open() : undefined;
    t.after(() => link?.close());
    await run(await open(link), server, open);
    assert.deepEqual(errors, []);
  });
}
