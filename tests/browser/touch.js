// Fingers: each gesture is one thing from start to end, and a cancelled one changes nothing.

import assert from "node:assert/strict";
import { code, FILE, textOf } from "./support/code.js";
import { GREY, grey, kinds, shader } from "./support/effects.js";
import { becomes, eventually, nears, PHONE, scenario } from "./support/panel.js";

const moved = ({ x, y }, right, down = 0) => ({ x: x + right, y: y + down });

scenario(
  "a scroll that starts on a control changes nothing",
  { ...kinds, device: { ...PHONE, viewport: { width: 390, height: 600 } } },
  async (panel, server) => {
    const before = await server.get("params/kinds");
    const sent = [];
    panel.page.on("websocket", (socket) => socket.on("framesent", ({ payload }) => sent.push(payload)));
    for (const control of [
      panel.find("slider", "count"),
      panel.find("slider", "wind"),
      panel.page.getByTitle("Drag to change").first(),
    ]) {
      // Afresh, since the last scroll may still be coasting.
      await panel.page.reload();
      await becomes(() => panel.picture.getAttribute("width"), "160");
      // A busy browser drops a stroke that comes before it has drawn the page.
      await eventually(async () => {
        await control.evaluate((element) => element.scrollIntoView({ block: "end" }));
        await panel.page.evaluate(
          () => new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn))),
        );
        const from = await panel.spot(control, [0.8, 0.3]);
        await panel.swipe([from, moved(from, -25, -90)]);
        await panel.page.waitForTimeout(250);
        assert.ok((await panel.spot(control)).y < from.y - 30, "it scrolls");
      });
    }
    await panel.settle();
    assert.deepEqual(
      sent.filter((message) => message.includes("update")),
      [],
    );
    assert.deepEqual(await server.get("params/kinds"), before);
  },
);

scenario(
  "a tap and a sideways stroke set a slider and a pad",
  { ...kinds, device: PHONE },
  async (panel, server) => {
    const { x, y } = await panel.spot(panel.find("slider", "level"), [0.5, 0.5]);
    await panel.page.touchscreen.tap(x, y);
    await becomes(() => server.get("params/kinds/level"), 0.5);
    const centre = await panel.spot(panel.find("slider", "wind"));
    const touch = await panel.fingers();
    for (const point of [centre, moved(centre, 30), moved(centre, 80, -40), moved(centre, 80, -120), "lift"])
      await touch(point);
    await becomes(() => server.get("params/kinds/wind"), [1, 1]);
  },
);

scenario(
  "a slide that is cancelled leaves the value, undo and redo as they were",
  { ...grey, device: PHONE },
  async (panel, server) => {
    const level = () => server.get("params/grey/level");
    await panel.enter("spinbutton", "level", "0.1");
    await panel.press("Undo");
    await panel.settle();
    const from = await panel.spot(panel.find("slider", "level"), [0.3, 0.5]);
    const touch = await panel.fingers();
    for (const point of [from, moved(from, 40), moved(from, 120)]) await touch(point);
    await eventually(async () => assert.ok((await level()) > 0.5));
    await touch("cancel");
    await becomes(level, 0.25);
    await becomes(() => panel.find("button", "Undo").isDisabled(), true);
    await panel.press("Redo");
    await becomes(level, 0.1);
  },
);

scenario(
  "a finger that wavers on a number in the code changes nothing",
  { ...grey, device: PHONE },
  async (panel, server) => {
    await panel.find("tab", "Code").tap();
    const from = await panel.spot(code(panel).getByText("1.00"));
    const touch = await panel.fingers();
    for (const point of [from, moved(from, 6, 2), moved(from, 9, -14), moved(from, 12, -30)]) {
      await touch(point);
      await panel.settle();
      assert.equal(await textOf(panel), GREY);
    }
    await touch("lift");
    assert.equal(server.read(FILE), GREY);
  },
);

const drilled = {
  effect: "cut",
  device: PHONE,
  files: {
    "config.toml": `[params.cut]
      mesh = "sphere"
      fill_percent = 100
      camera.position = [0, 0, 4]
      holes = [{ position = [-0.3, 0, 0.95], radius = 0.03 }, { position = [0.3, 0, 0.95], radius = 0.03 }]`,
  },
};

scenario(
  "a pinch on two holes zooms and moves neither, and a cancelled gesture is taken back",
  drilled,
  async (panel, server) => {
    const before = await server.get("params/cut");
    const dots = () =>
      Promise.all([0, 1].map((index) => panel.spot(panel.find("button", `holes ${index} position`))));
    const [left, right] = await dots();
    const touch = await panel.fingers();

    const corner = await panel.spot(panel.picture, [0.1, 0.2]);
    for (const [stroke, part] of [
      [[[corner], [moved(corner, 30)], [moved(corner, 70)]], "camera"],
      [[[left], [moved(left, -20)], [moved(left, -45)]], "holes"],
      [
        [
          [left, right],
          [moved(left, -20), moved(right, 20)],
        ],
        "camera",
      ],
    ]) {
      for (const points of stroke) await touch(...points);
      await eventually(async () => assert.notDeepEqual(await server.get(`params/cut/${part}`), before[part]));
      await touch("cancel");
      await becomes(() => server.get("params/cut"), before);
      await nears(async () => (await dots()).map(({ x }) => x), [left.x, right.x], 0.5);
    }

    // The first finger is already on its way when the second lands.
    for (const points of [[left], [moved(left, -20)], [moved(left, -20), right]]) await touch(...points);
    for (const by of [30, 50]) await touch(moved(left, -by), moved(right, by));
    await touch("lift");
    await eventually(async () => assert.ok((await server.get("params/cut/camera/position/2")) < 3));
    await becomes(() => server.get("params/cut/holes"), before.holes);
    await becomes(() => panel.find("button", "Undo").isDisabled(), true);
  },
);

const orbited = {
  effect: "orbited",
  device: PHONE,
  files: {
    "shaders/orbited/main.wgsl": "@fragment fn main() -> @location(0) vec4f { return vec4f(1); }",
    "shaders/orbited/effect.toml": 'scenes = ["camera"]\ndraw = [{ shader = "main.wgsl" }]',
    "config.toml": "params.orbited.camera.position = [0, 0, 4]",
  },
};

scenario("a cancelled gesture leaves another's orbit and zoom", orbited, async (panel, server, another) => {
  const other = await another();
  const eye = () => server.get("params/orbited/camera/position");
  const [mine, theirs] = [await panel.fingers(), await other.fingers()];
  const from = await panel.spot(panel.picture, [0.3, 0.5]);
  const stroke = async (who, touch, ...steps) => {
    for (const points of steps) await touch(...points);
    await who.page.evaluate(() => new Promise(requestAnimationFrame));
    await who.settle();
    await who.settle();
  };
  const orbit = [[from], [moved(from, 30, 10)], [moved(from, 60, 25)]];

  await stroke(panel, mine, ...orbit);
  await other.picture.press("+");
  await nears(async () => Math.hypot(...(await eye())), 4 / 1.1, 0.001);
  await stroke(panel, mine, ["cancel"]);
  await nears(eye, [0, 0, 4 / 1.1], 0.001);

  // The other holds the button, so this finger has done nothing.
  await stroke(other, theirs, [from]);
  await stroke(panel, mine, ...orbit);
  await stroke(other, theirs, [moved(from, -30)], [moved(from, -60)], ["lift"]);
  const turned = await eye();
  assert.ok(turned[0] > 1);
  await stroke(panel, mine, ["cancel"]);
  assert.deepEqual(await eye(), turned);

  await stroke(panel, mine, [from, moved(from, 60)], [from, moved(from, 120)]);
  await stroke(other, theirs, ...orbit, ["lift"]);
  const near = await eye();
  await stroke(panel, mine, ["cancel"]);
  await nears(
    eye,
    near.map((part) => 2 * part),
    0.005,
  );
});

const speck = {
  effect: "speck",
  device: PHONE,
  files: {
    "shaders/speck.wgsl": shader(
      "/// @handle(position) @default(0.5, 0.5)\ncentre: vec2f,\n/// @handle(radius) @range(0, 1) @default(0.01)\nreach: f32,",
      "vec3f(u.centre, u.reach)",
    ),
  },
};

scenario("a small item's dot moves it, and its other grip stands clear", speck, async (panel, server) => {
  const [dot, rim] = [panel.find("button", "centre"), panel.find("button", "reach")];
  const { width, height } = await panel.picture.boundingBox();
  await dot.tap();
  const from = moved(await panel.spot(dot), 8);
  await panel.swipe([from, moved(from, -width / 4)]);
  await nears(() => server.get("params/speck/centre"), [0.25, 0.5], 0.005);
  assert.equal(await server.get("params/speck/reach"), 0.01);
  const edge = await panel.spot(rim);
  await panel.swipe([edge, moved(edge, height / 5)]);
  await nears(() => server.get("params/speck/reach"), 0.21, 0.005);
  await nears(() => server.get("params/speck/centre"), [0.25, 0.5], 0.005);
});

const sideways = { ...kinds, device: { ...PHONE, viewport: { width: 568, height: 300 } } };

scenario("a small phone on its side has room for the picture and the controls", sideways, async (panel) => {
  assert.ok((await panel.find("tabpanel", "Parameters").boundingBox()).height > 240);
  assert.ok((await panel.picture.boundingBox()).width > 240);
  assert.equal(await panel.page.evaluate(() => document.documentElement.scrollWidth), 568);
  const { x, width } = await panel.find("tab", "Code").boundingBox();
  assert.ok(x + width <= 568, "the last tab is in sight");
});
