// The picture alone.

import assert from "node:assert/strict";
import { GREY, grey } from "./support/effects.js";
import { nears, scenario } from "./support/panel.js";

const guarded = { ...grey, flags: ["--token", "a-token-for-this-test", "--controls-only"] };

scenario(
  "a visitor's view takes the token, fills the page and outlasts a restart",
  guarded,
  async (panel, server) => {
    const { page } = panel;
    const picture = panel.find("img", "Picture");
    const shows = (level) => nears(() => panel.colour([0.5, 0.5], picture), [level, level, level], 0.02);
    await page.goto(`${server.url.origin}/view`);
    await panel.says("This server needs its token.");

    await page.goto(`${server.url.origin}/view${server.url.search}`);
    await server.call("PUT", "params/grey/level", 0.8);
    await shows(0.8);
    assert.deepEqual(await picture.boundingBox(), { x: 0, y: 0, ...page.viewportSize() });

    await server.stop();
    await page.waitForEvent("websocket");
    await shows(0.8);
    assert.equal(await page.locator("body").innerText(), "");
    server.write("shaders/grey.wgsl", GREY.replace("1.00", "0.00"));
    await server.start();
    await shows(0);
  },
);
