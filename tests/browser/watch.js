// Looking inside a shader from the panel.

import { becomes, nears, PHONE, reads, scenario } from "./support/panel.js";

const FILE = "shaders/march.wgsl";
const MARCH = `@fragment fn main(@builtin(position) p: vec4f) -> @location(0) vec4f {
    var depth = 0.0;
    for (var i = 0; i < i32(p.x) / 40; i++) {
        depth += 0.25;
    }
    let root = sqrt(p.y - 30);
    return vec4f(0, 0, 1, saturate(depth + root));
}
`;
const march = { effect: "march", files: { [FILE]: MARCH } };

const code = (panel) => panel.find("textbox", "march.wgsl");
const cards = (panel) => panel.find("list", "Watches").getByRole("listitem");

/** Not by lines, which wrap. */
async function pointAt(panel, text) {
  await code(panel).click();
  await panel.page.keyboard.press("Control+Home");
  for (let moves = MARCH.indexOf(text); moves > 0; moves--) await panel.page.keyboard.press("ArrowRight");
}

scenario("the value at the cursor is shown, and a pixel's values are listed", march, async (panel) => {
  await panel.find("tab", "Watch").click();
  await pointAt(panel, "depth +=");
  await reads(cards(panel), /depth\s+f32 · 0.25 to 0.75/);
  await nears(() => panel.colour([0.9, 0.5]), [1, 1, 1], 0.01);
  await reads(panel.find("status", "Key"), /Never reached/);

  const { x, y } = await panel.spot(panel.picture, [0.9, 0.5]);
  await panel.page.mouse.click(x, y);
  await becomes(
    () => panel.find("table", "Values").getByRole("cell").allInnerTexts(),
    ["0.25", "0.5", "0.75"],
  );
  await panel.find("img", "3 values, from 0 to 0.75").waitFor();

  await panel.press("Back to the picture");
  await panel.shows([0, 0, 1]);
});

scenario(
  "a pinned watch follows its code through edits from here and elsewhere",
  march,
  async (panel, server) => {
    await pointAt(panel, "depth +=");
    await panel.page.keyboard.press("Alt+w");
    const pinned = cards(panel).filter({ hasText: "Pinned" });
    await reads(pinned, /0.25 to 0.75\s+Pinned · march.wgsl:4/);

    await panel.page.keyboard.press("Control+Home");
    await panel.page.keyboard.type("// Down.\n");
    await reads(pinned, /march.wgsl:5/);
    server.write(FILE, `\n\n${server.read(FILE).replace("0.25", "2").replaceAll("depth", "far")}`);
    await reads(pinned, /far\s+f32 · 2 to 6\s+Pinned · march.wgsl:7/);
    await becomes(() => code(panel).locator(".pinned").allTextContents(), ["far"]);

    await panel.press("Unpin");
    await becomes(() => pinned.count(), 0);
    server.write(FILE, MARCH.replace("30);", "30); /// @watch"));
    await reads(cards(panel).filter({ hasText: "@watch" }), /root\s+f32 · .* · NaN/);
  },
);

scenario(
  "a new @watch leaves a phone's editor on show",
  { ...march, device: PHONE },
  async (panel, server) => {
    await panel.find("tab", "Code").tap();
    server.write(FILE, MARCH.replace("30);", "30); /// @watch"));
    await panel.page.locator(".watches li").waitFor({ state: "attached" });
    await code(panel).waitFor();
  },
);

const included = {
  effect: "march",
  files: {
    "shaders/march/effect.toml": 'draw = [{ shader = "march.wgsl" }]',
    "shaders/march/march.wgsl": MARCH,
  },
};

scenario("a pinned watch follows its file to a new name", included, async (panel) => {
  await panel.find("tab", "march.wgsl").click();
  await panel.find("textbox", "march/march.wgsl").getByText("0.25").click();
  await panel.page.keyboard.press("Alt+w");
  const pinned = cards(panel).filter({ hasText: "Pinned" });
  await reads(pinned, /Pinned · .*march.wgsl:4/);
  await panel.choose("File actions", "Rename file…");
  await panel.page.keyboard.type("walk\n");
  await reads(pinned, /0.25\s+Pinned · .*walk.wgsl:4/);
  await becomes(() => panel.find("textbox", "march/walk.wgsl").locator(".pinned").count(), 1);
});

scenario("one click finds a NaN, and another shows the loops' rounds", march, async (panel) => {
  await panel.find("tab", "Watch").click();
  await panel.press("Find the NaN");
  await reads(
    panel.find("group", "NaNs"),
    /sqrt\(p.y - 30\) makes NaN\s+march.wgsl:6:16 · 4,800 pixels in march/,
  );
  await nears(() => panel.colour([0.5, 0.1]), [1, 0, 1], 0.01);
  await reads(code(panel).locator(".cm-activeLine"), /sqrt/);
  await panel.find("application", "Pixel to follow").click();
  await reads(panel.find("region", "One pixel"), /Pixel \d+, \d+: 1 value/);

  await panel.press("Loop rounds");
  await reads(panel.find("status", "Key"), /0\s+3/);
  await nears(() => panel.colour([0.1, 0.1]), [0, 0, 0.03], 0.02);
});
