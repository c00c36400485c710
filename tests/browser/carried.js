// Items that a scene carries about, such as the holes of a tipped vessel.

import { nears, scenario } from "./support/panel.js";

const config = `[params.spill]
mesh = "sphere"
count = 500
holes = []
tip = [0, 90]
camera = { position = [0, 0, 5], target = [0, 0, 0] }
`;

scenario(
  "a click on a tipped vessel drills under the pointer, and the hole's grip stays on the hole",
  { effect: "spill", files: { "config.toml": config }, flags: ["--paused"] },
  async (panel, server) => {
    const position = async () => (await server.get("params/spill/holes/0/position")).slice(0, 2);

    // A quarter turn about z has brought the vessel's -y to the picture's right, and its +x to the top.
    const right = await panel.spot(panel.picture, [0.65, 0.5]);
    await panel.page.mouse.click(right.x, right.y);
    await panel.hasGripAt("holes 0 position", right);
    await nears(position, [0, -0.51], 0.02);

    const above = await panel.spot(panel.picture, [0.5, 0.3]);
    await panel.drag(right, above);
    await panel.hasGripAt("holes 0 position", above);
    await nears(position, [0.51, 0], 0.02);
  },
);
