// Placing items on a surface, and moving them along it.

import assert from "node:assert/strict";
import { sphere } from "./support/effects.js";
import { becomes, eventually, nears, scenario } from "./support/panel.js";

scenario(
  "a click drills a hole on the surface, which can be dragged, resized and removed",
  sphere,
  async (panel, server) => {
    const holes = () => server.get("params/cut/holes");
    const aim = await panel.spot(panel.picture, [0.56, 0.42]);
    const corner = await panel.spot(panel.picture, [0.02, 0.02]);
    await panel.page.mouse.click(corner.x, corner.y);
    await panel.page.mouse.click(aim.x, aim.y);
    const grip = panel.find("button", "holes 0 position");

    await panel.hasGripAt("holes 0 position", aim);
    const [hole, ...others] = await holes();
    assert.deepEqual(others, [], "the background takes no hole");
    await nears(async () => Math.hypot(...hole.position), 1, 0.02);

    const to = { x: aim.x - 60, y: aim.y + 30 };
    await panel.drag(aim, to);
    await panel.hasGripAt("holes 0 position", to);
    await eventually(async () => assert.notDeepEqual((await holes())[0].position, hole.position));

    const rim = await panel.spot(panel.find("button", "holes 0 radius"));
    await panel.drag(rim, { ...rim, x: 2 * rim.x - to.x });
    await nears(async () => (await holes())[0].radius / hole.radius, 2, 0.1);

    await grip.press("Delete");
    await becomes(holes, []);
  },
);

scenario(
  "a double click drills once, Delete takes it out, and reading a pixel drills nothing",
  sphere,
  async (panel, server) => {
    const holes = async () => (await server.get("params/cut/holes")).length;
    await panel.picture.dblclick();
    await panel.find("button", "holes 0 position").waitFor();
    await panel.settle();
    assert.equal(await holes(), 1);
    await panel.page.keyboard.press("Delete");
    await becomes(holes, 0);

    const probed = () => panel.page.waitForResponse(/pixel\?x=0\.4/);
    await panel.press("Handles");
    await panel.picture.click();
    await panel.press("Handles");
    await panel.find("tab", "Passes").click();
    const { x, y } = await panel.spot(panel.picture, [0.45, 0.5]);
    await Promise.all([probed(), panel.page.mouse.click(x, y)]);
    await panel.settle();
    assert.equal(await holes(), 0);
  },
);

const globe = {
  effect: "cut",
  files: {
    "config.toml": `[params.cut]
      mesh = "sphere"
      camera.position = [0, 0, 4]
      holes = [{ position = [-0.8, 0, 0.6], radius = 0.15 }, { position = [0.3, 0.3, -0.9], radius = 0.1 }]`,
  },
};

scenario(
  "a dragged hole follows the surface, and one on the far side has no dot",
  globe,
  async (panel, server) => {
    const dots = () => panel.page.getByRole("button", { name: /^holes \d position$/ }).count();
    const position = () => server.get("params/cut/holes/0/position");
    await becomes(dots, 1);
    const from = await panel.spot(panel.find("button", "holes 0 position"));
    for (const to of [
      { ...from, x: from.x + 12 },
      await panel.spot(panel.picture),
      await panel.spot(panel.picture, [0.62, 0.65]),
    ]) {
      const before = await position();
      await panel.drag(await panel.spot(panel.find("button", "holes 0 position")), to);
      await eventually(async () => assert.notDeepEqual(await position(), before));
      await panel.settle();
      await nears(async () => Math.hypot(...(await position())), 1, 0.03);
      await panel.hasGripAt("holes 0 position", to);
    }
    await server.call("PUT", "params/cut/camera/position", [0, 0, -4]);
    await panel.find("button", "holes 1 position").waitFor();
  },
);
