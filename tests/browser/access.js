// Who can use the panel, and with what: fingers, keys, a token.

import assert from "node:assert/strict";
import { GREY, grey, kinds, sphere } from "./support/effects.js";
import { becomes, eventually, nears, PHONE, scenario } from "./support/panel.js";

const phone = { ...grey, device: PHONE, flags: ["--token", "a-token-for-this-test"] };

scenario("a phone with the token slides and scrubs by touch", phone, async (panel, server) => {
  const slider = panel.find("slider", "level");
  await panel.swipe([await panel.spot(slider, [0.27, 0.5]), await panel.spot(slider, [1.05, 0.5])]);
  await panel.shows([1, 1, 1]);
  await panel.find("tab", "Code").tap();
  const from = await panel.spot(panel.find("textbox", "grey.wgsl").getByText("1.00"));
  await panel.swipe([from, { ...from, x: from.x - 202 }]);
  await becomes(() => server.read("shaders/grey.wgsl"), GREY.replace("1.00", "0.50"));
  assert.equal(await panel.page.evaluate(() => document.documentElement.scrollWidth), PHONE.viewport.width);

  await panel.page.goto(server.url.origin);
  await panel.says("This server needs its token.");
  await panel.page.goto(`${server.url.origin}/?token=another`);
  await panel.says("The token in this address is not the server's.");
});

const solid = { ...sphere, device: PHONE };

scenario("a tap drills, a finger drags the hole, and a pinch zooms", solid, async (panel, server) => {
  const at = (/** @type {number} */ u, v = 0.5) => panel.spot(panel.picture, [u, v]);
  const reach = async () => Math.hypot(...(await server.get("params/cut/camera/position")));
  await panel.picture.tap();
  const grip = panel.find("button", "holes 0 position");
  await panel.swipe([await panel.spot(grip), await at(0.4)]);
  await nears(async () => (await panel.spot(grip)).x, (await at(0.4)).x, 2);
  const before = await reach();
  await panel.swipe([await at(0.4, 0.9), await at(0.3, 0.9)], [await at(0.6, 0.9), await at(0.7, 0.9)]);
  await eventually(async () => assert.ok((await reach()) < 0.8 * before));
  assert.equal((await server.get("params/cut/holes")).length, 1);
});

scenario("the keyboard alone reaches every control, and each has a name", kinds, async (panel, server) => {
  const { keyboard } = panel.page;
  await panel.find("textbox", "kinds/effect.toml").waitFor();
  const keys = {
    'slider "level"': "End",
    'switch "lit"': "Space",
    'slider "wind"': "Shift+ArrowUp",
    'button "Add to lamps"': "Enter",
    'textbox "kinds/effect.toml"': "Escape",
  };
  for (let stop = "", stops = 0; stop !== 'switch "Apply as you type"'; stops++) {
    await keyboard.press("Tab");
    const snapshot = await panel.page.locator(":focus").ariaSnapshot();
    stop = snapshot.match(/^- '?(\w+ ".+?")/)?.[1];
    assert.ok(stop && stops < 100, snapshot);
    if (keys[stop]) await keyboard.press(keys[stop]);
  }
  await eventually(async () => {
    const { level, lit, wind, lamps } = await server.get("params/kinds");
    assert.deepEqual(
      { level, lit, wind, lamps },
      { level: 1, lit: true, wind: [0, 0.1], lamps: [{ power: 1 }] },
    );
  });
});

scenario("keys drill, move a hole and orbit", sphere, async (panel, server) => {
  await panel.picture.press("Enter");
  const grip = panel.find("button", "holes 0 position");
  const start = await panel.spot(grip);
  await grip.press("Shift+ArrowUp");
  await nears(
    async () => start.y - (await panel.spot(grip)).y,
    (await panel.picture.boundingBox()).height / 10,
    2,
  );
  const before = await server.get("params/cut/camera");
  await panel.picture.press("Shift+ArrowLeft");
  await eventually(async () => assert.notDeepEqual(await server.get("params/cut/camera"), before));
});

scenario(
  "the page runs only its own scripts, asks no other host, and cannot be framed",
  grey,
  async (panel, server) => {
    const origins = new Set();
    panel.page.on("request", (request) => origins.add(new URL(request.url()).origin));
    const policy = (await panel.page.reload()).headers()["content-security-policy"];
    await panel.find("textbox", "grey.wgsl").waitFor();
    assert.deepEqual([...origins], [server.url.origin]);
    assert.match(policy, /default-src 'none'; script-src 'self';.*frame-ancestors 'none'/);
    assert.doesNotMatch(policy, /unsafe/);
  },
);
