// The panel's speed: from a slider's move to the changed preview, the cost of eight viewers, and long lists.
//
//     cargo build --release && npm run bench
//
// Linux only, since the server's processor time comes from /proc.

import { readdirSync, readFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { WebSocket } from "ws";
import { launch } from "../tests/browser/support/browser.js";
import { GREY, kinds, shader } from "../tests/browser/support/effects.js";
import { Server } from "../tests/browser/support/server.js";

/** @import { Page } from "playwright-core" */

const MOVES = 100;
const ROUNDS = 7;
const ROUND_MS = 2000;

const files = {
  ...kinds.files,
  "shaders/grey.wgsl": GREY,
  "shaders/waves.wgsl": shader("time: f32,", "0.5 + 0.5 * sin(pixel.xyx / vec3f(40, 30, 90) + u.time)"),
};

/**
 * @param {number[]} samples
 * @param {number} [share]
 */
const quantile = (samples, share = 0.5) =>
  [...samples].sort((a, b) => a - b)[Math.floor(share * samples.length)];

/**
 * In the page: the time from the next pointer event to the first display frame after the canvas has changed.
 * @returns {Promise<number>}
 */
function timeNextMove() {
  const { prototype } = ImageBitmapRenderingContext;
  const show = prototype.transferFromImageBitmap;
  const pixel = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const slider = document.querySelector("input[type=range]");
  const before = slider.valueAsNumber;
  let start = 0;
  addEventListener("pointermove", ({ timeStamp }) => (start = timeStamp), { once: true });
  window.moveTimed = new Promise((resolve) => {
    prototype.transferFromImageBitmap = function (bitmap) {
      pixel.drawImage(bitmap, 0, 0);
      const level = pixel.getImageData(0, 0, 1, 1).data[0] / 255;
      show.call(this, bitmap);
      if (slider.valueAsNumber === before || Math.abs(level - slider.valueAsNumber) > 0.02) return;
      prototype.transferFromImageBitmap = show;
      requestAnimationFrame(() => resolve(performance.now() - start));
    };
  });
}

/** @param {Page} page */
async function sliderToPreview(page) {
  const { x, y, width, height } = await page.getByRole("slider", { name: "level" }).boundingBox();
  await page.mouse.move(x + width / 4, y + height / 2);
  await page.mouse.down();
  const times = [];
  for (let move = 0; move < MOVES; move++) {
    // Uneven, so that the moves do not keep time with the display.
    await setTimeout(50 + ((move * 7) % 17));
    await page.evaluate(timeNextMove);
    await page.mouse.move(x + width * (move % 2 ? 0.2 : 0.8), y + height / 2);
    times.push(await page.evaluate(() => window.moveTimed));
  }
  await page.mouse.up();
  console.log(
    `slider to preview: median ${quantile(times).toFixed(1)} ms, 90% within ${quantile(times, 0.9).toFixed(1)} ms`,
  );
}

/**
 * Milliseconds that the server's threads have run: all of them, and those that draw.
 * @param {Server} server
 */
function processorTime(server) {
  const tasks = `/proc/${server.process.pid}/task`;
  const time = { all: 0, drawing: 0 };
  for (const task of readdirSync(tasks)) {
    const ms = Number(readFileSync(`${tasks}/${task}/schedstat`, "utf8").split(" ")[0]) / 1e6;
    time.all += ms;
    if (/render|llvmpipe/.test(readFileSync(`${tasks}/${task}/comm`, "utf8"))) time.drawing += ms;
  }
  return time;
}

/**
 * A viewer that takes every preview it can. It decodes none, as if it were on another machine.
 * @param {Server} server
 */
function viewer(server) {
  const socket = Object.assign(new WebSocket(`ws://${server.url.host}/api/ws`), { previews: 0 });
  const ask = () => socket.send('{"type":"frame"}');
  socket.on("open", ask);
  socket.on("message", (_, isPreview) => {
    if (!isPreview) return;
    socket.previews++;
    ask();
  });
  return socket;
}

/** @param {Server} server */
async function viewers(server) {
  await server.call("PUT", "active", { effect: "waves" });
  const rounds = { 1: [], 8: [] };
  for (let round = 0; round < 2 * ROUNDS; round++) {
    const count = round % 2 ? 8 : 1;
    const sockets = Array.from({ length: count }, () => viewer(server));
    const sample = async () => ({
      drawn: (await server.get("status")).drawn,
      previews: sockets.reduce((sum, { previews }) => sum + previews, 0),
      ...processorTime(server),
    });
    await setTimeout(500);
    const before = await sample();
    await setTimeout(ROUND_MS);
    const after = await sample();
    for (const socket of sockets) socket.terminate();
    const rise = (/** @type {string} */ key) => after[key] - before[key];
    rounds[count].push({
      "frames drawn a second": (1000 * rise("drawn")) / ROUND_MS,
      "previews a second, each viewer": (1000 * rise("previews")) / count / ROUND_MS,
      "renderer's processor ms a frame": rise("drawing") / rise("drawn"),
      "whole server's processor ms a frame": rise("all") / rise("drawn"),
    });
  }
  for (const key of Object.keys(rounds[1][0])) {
    const [one, eight] = [1, 8].map((count) => quantile(rounds[count].map((round) => round[key])));
    console.log(
      `${key}: ${one.toFixed(2)} with one viewer, ${eight.toFixed(2)} with eight (${(eight / one).toFixed(2)}x)`,
    );
  }
}

/**
 * @param {Page} page
 * @param {Server} server
 */
async function longLists(page, server) {
  await server.call("PUT", "active", { effect: "kinds" });
  for (const length of [8, 4096]) {
    await server.call("PUT", "params/kinds/lamps", Array(length).fill({}));
    await page.getByText(length.toLocaleString("en"), { exact: true }).first().waitFor();
    const ms = await page.getByRole("slider", { name: "power" }).evaluate((slider) => {
      const start = performance.now();
      for (let move = 0; move < 500; move++) {
        slider.valueAsNumber = slider.max * (0.5 + move / 1000);
        slider.dispatchEvent(new Event("input"));
        slider.getBoundingClientRect();
      }
      return (performance.now() - start) / 500;
    });
    console.log(`script and layout for a change to one item of ${length}: ${ms.toFixed(2)} ms`);
  }
}

const server = new Server(files, ["--size", "1280x720", "--effect", "grey"], "release");
const browser = await launch();
try {
  await server.start();
  console.log(`1280x720 on ${(await server.get("status")).adapter}`);
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  await page.goto(server.url.href);
  await sliderToPreview(page);
  await longLists(page, server);
  await page.close();
  await viewers(server);
} finally {
  await browser.close();
  await server.dispose();
}
