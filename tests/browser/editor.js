// The code editor.

import assert from "node:assert/strict";
import { chmodSync, lstatSync, renameSync, statSync, symlinkSync } from "node:fs";
import { append, applyByHand, code, FILE, parts, textOf } from "./support/code.js";
import { GREY, grey } from "./support/effects.js";
import { becomes, eventually, reads, scenario } from "./support/panel.js";

scenario(
  "typing applies itself, and a mistake shows in place while the picture stays",
  grey,
  async (panel, server) => {
    await code(panel)
      .getByText("1.00")
      .dblclick({ position: { x: 2, y: 5 } });
    await panel.page.keyboard.type("3");
    await panel.shows([0.75, 0.75, 0.75]);
    assert.equal(server.read(FILE), GREY.replace("1.00", "3.00"));

    await append(panel, "/* é😀 */ const a = missing;");
    await panel.press("shaders/grey.wgsl:11:20");
    await becomes(() => code(panel).locator(".cm-lintRange-error").allTextContents(), ["missing"]);
    await panel.shows([0.75, 0.75, 0.75]);
    await panel.page.keyboard.type("1; // ");
    await becomes(() => panel.find("region", "Diagnostics").textContent(), "");
    await becomes(() => code(panel).locator(".cm-lintRange-error").count(), 0);
  },
);

scenario("WGSL and GLSL are highlighted and completed", grey, async (panel, server) => {
  await applyByHand(panel);
  assert.equal(await code(panel).locator(".keyword").first().innerText(), "struct");
  await append(panel, "u.le");
  await panel.page.getByRole("option", { name: /level.*parameter/ }).waitFor();
  await append(panel, " smoo");
  await panel.page.getByRole("option", { name: /smoothstep/ }).click();
  assert.equal(await textOf(panel), `${GREY}u.le smoothstep`);

  server.write("shaders/toy.glsl", "void mainImage(out vec4 color, in vec2 pixel) { color = vec4(1.0); }\n");
  await panel.find("combobox", "Effect").selectOption("toy");
  const toy = panel.find("textbox", "toy.glsl");
  await becomes(() => toy.locator(".keyword").allTextContents(), ["out", "in"]);
  await toy.pressSequentially("iRes");
  await panel.page.getByRole("option", { name: /iResolution/ }).waitFor();
});

scenario("dragging a number scrubs it, through zero, as one step to undo", grey, async (panel, server) => {
  const from = await panel.spot(code(panel).getByText("1.00"));
  await panel.drag(from, { ...from, x: from.x + 202 }, () => panel.shows([0.375, 0.375, 0.375]));
  await becomes(() => server.read(FILE), GREY.replace("1.00", "1.50"));
  await panel.drag(from, { ...from, x: from.x - 642 });
  await becomes(() => server.read(FILE), GREY.replace("1.00", "-0.10"));
  await panel.page.keyboard.press("Control+z");
  await becomes(() => server.read(FILE), GREY.replace("1.00", "1.50"));
  await code(panel).getByText("1.50").click();
  await panel.page.keyboard.press("Control+ArrowUp");
  await becomes(() => server.read(FILE), GREY.replace("1.00", "1.51"));
});

scenario("a change on disk appears, and joins unsent text", grey, async (panel, server) => {
  await applyByHand(panel);
  await append(panel, "// mine");
  server.write(FILE, `// theirs\n${GREY}`);
  await becomes(() => textOf(panel), `// theirs\n${GREY}// mine`);
  assert.equal(server.read(FILE), `// theirs\n${GREY}`);
  await panel.page.keyboard.press("Control+s");
  await becomes(() => server.read(FILE), `// theirs\n${GREY}// mine`);
});

scenario("a save that races a change to the same line loses neither", grey, async (panel, server) => {
  await applyByHand(panel);
  await append(panel, "// mine");
  await panel.page.route("**/api/files/*", async (route) => {
    if (route.request().method() === "PUT") server.write(FILE, `${GREY}// theirs`);
    await route.continue();
  });
  await panel.press("Apply");
  await panel.says("The same lines changed here and on disk.");
  await panel.page.unrouteAll({ behavior: "wait" });
  assert.equal(server.read(FILE), `${GREY}// theirs`);
  await panel.press("Keep both");
  await becomes(() => server.read(FILE), `${GREY}// mine\n// theirs`);
});

scenario(
  "unsent text survives a reload of the page, and waits to be applied",
  grey,
  async (panel, server) => {
    await applyByHand(panel);
    await append(panel, "// draft");
    await panel.page.reload();
    await panel.says("This text was never applied.");
    assert.equal(await textOf(panel), `${GREY}// draft`);
    assert.equal(server.read(FILE), GREY);
    await panel.press("Discard");
    await panel.page.reload();
    await becomes(() => textOf(panel), GREY);
  },
);

scenario(
  "a save keeps a symlink, permissions, line ends and a byte-order mark",
  grey,
  async (panel, server) => {
    const windows = (/** @type {string} */ text) => `\ufeff${text.replaceAll("\n", "\r\n")}`;
    server.write("kept/real.wgsl", windows(`// linked\n${GREY}`));
    chmodSync(server.path("kept/real.wgsl"), 0o640);
    symlinkSync(server.path("kept/real.wgsl"), server.path("link"));
    renameSync(server.path("link"), server.path(FILE));
    await becomes(() => textOf(panel), `// linked\n${GREY}`);
    await append(panel, "// more\n");
    await becomes(() => server.read("kept/real.wgsl"), windows(`// linked\n${GREY}// more\n`));
    assert.ok(lstatSync(server.path(FILE)).isSymbolicLink());
    assert.equal(statSync(server.path(FILE)).mode & 0o777, 0o640);
  },
);

scenario("a broken effect that is not active opens from its diagnostic", grey, async (panel, server) => {
  server.write("shaders/other.wgsl", `oops\n${GREY}`);
  await panel.press("shaders/other.wgsl:1:1");
  await panel.find("textbox", "other.wgsl").pressSequentially("// ");
  await becomes(() => server.get("diagnostics"), []);
});

scenario("without its bundle only the editor is missing, and says why", grey, async (panel, server) => {
  await panel.page.route("**/editor/libraries.js", (route) => route.fulfill({ status: 404 }));
  await panel.page.reload();
  await reads(panel.find("region", "Editor"), /Node\.js/);
  await panel.enter("spinbutton", "level", "0.5");
  await becomes(() => server.get("params/grey/level"), 0.5);
});

const lone = { effect: "sketch", files: { "sketch.wgsl": `oops\n${GREY}` }, flags: ["sketch.wgsl"] };

scenario("a lone file that starts broken is mended from the panel", lone, async (panel) => {
  await panel.press("sketch.wgsl:1:1");
  await panel.find("textbox", "sketch.wgsl").pressSequentially("// ");
  await panel.find("slider", "level").waitFor();
  await panel.shows([0.25, 0.25, 0.25]);
});

scenario("undo takes back only this panel's edits, however many", grey, async (panel, server) => {
  await append(panel, "// mine");
  await becomes(() => server.read(FILE), `${GREY}// mine`);
  const theirs = GREY.replace("1.00", "2.00");
  server.write(FILE, `${theirs}// mine`);
  await becomes(() => textOf(panel), `${theirs}// mine`);
  await panel.page.keyboard.press("Control+z");
  await becomes(() => server.read(FILE), theirs);

  const press = (key, times) =>
    code(panel).evaluate(
      (text, [key, times]) => {
        for (let count = 0; count < times; count++)
          text.dispatchEvent(new KeyboardEvent("keydown", { ...key, bubbles: true }));
      },
      [key, times],
    );
  await press({ key: "Enter" }, 300);
  await becomes(() => server.read(FILE), theirs + "\n".repeat(300));
  await press({ key: "z", ctrlKey: true }, 310);
  await becomes(() => server.read(FILE), theirs);
});

scenario("Enter breaks the line unless a completion was chosen, and Tab takes one", grey, async (panel) => {
  const { keyboard } = panel.page;
  await applyByHand(panel);
  for (const [typed, keys] of [
    ["@fragment", ["Enter"]],
    ["/// @color", ["Enter"]],
    ["smoo", ["Tab", "Enter"]],
    ["satu", ["ArrowDown", "Enter"]],
  ]) {
    await append(panel, typed);
    await panel.page.locator(".cm-tooltip-autocomplete:not(.cm-tooltip-autocomplete-disabled)").waitFor();
    // CodeMirror ignores keys for the list's first 75 ms.
    await panel.page.waitForTimeout(150);
    for (const key of keys) await keyboard.press(key);
  }
  assert.equal(await textOf(panel), `${GREY}@fragment\n/// @color\nsmoothstep\nsaturate`);
});

scenario("Shift makes a scrub faster from when it is pressed", grey, async (panel, server) => {
  const { keyboard, mouse } = panel.page;
  const from = await panel.spot(code(panel).getByText("1.00"));
  await keyboard.down("Shift");
  await panel.drag(from, { ...from, x: from.x + 42 }, async () => {
    await becomes(() => server.read(FILE), GREY.replace("1.00", "2.00"));
    await keyboard.up("Shift");
    await mouse.move(from.x + 50, from.y);
  });
  await becomes(() => server.read(FILE), GREY.replace("1.00", "2.02"));
  assert.equal(await panel.page.evaluate(() => getSelection().toString()), "");
});

scenario(
  "a link finds its place past unsent lines, and Escape, Tab leaves after F8",
  grey,
  async (panel, server) => {
    const { keyboard } = panel.page;
    await applyByHand(panel);
    await code(panel).press("Control+Home");
    await keyboard.type("// one\n// two\n");
    server.write(FILE, `${GREY}const a = missing;`);
    await becomes(() => code(panel).locator(".cm-lintRange-error").allTextContents(), ["missing"]);
    await panel.press("shaders/grey.wgsl:11:11");
    await eventually(async () => assert.ok(await code(panel).evaluate((text) => text.matches(":focus"))));
    await keyboard.type("-");
    const text = `// one\n// two\n${GREY}const a = -missing;`;
    assert.equal(await textOf(panel), text);
    for (const key of ["F8", "Escape", "Tab"]) await keyboard.press(key);
    assert.equal(await textOf(panel), text);
    assert.ok(await code(panel).evaluate((element) => !element.matches(":focus")));
  },
);

scenario("turning on Apply as you type saves every file", parts, async (panel, server) => {
  await applyByHand(panel);
  for (const name of ["main.wgsl", "tint.wgsl"]) {
    await panel.find("tab", name).click();
    await append(panel, "// more", `parts/${name}`);
  }
  await panel.find("switch", "Apply as you type").check();
  for (const name of ["main.wgsl", "tint.wgsl"])
    await becomes(() => server.read(`shaders/parts/${name}`).endsWith("// more"), true);
});

scenario("a typo takes no tab away", parts, async (panel) => {
  const names = () => panel.find("tablist", "Files").getByRole("tab").allTextContents();
  const all = ["effect.toml", "main.wgsl", "tint.wgsl", "lib/hash.wgsl"];
  await becomes(names, all);
  await append(panel, "oops", "parts/effect.toml");
  await panel.page.getByRole("button", { name: /effect\.toml:\d/ }).waitFor();
  assert.deepEqual(await names(), all);
});

scenario("the tab of a file that is opened scrolls into view", { effect: "cut" }, async (panel) => {
  const row = panel.find("tablist", "Files");
  const tabs = row.getByRole("tab");
  await tabs.first().waitFor();
  assert.ok(await row.evaluate(({ scrollWidth, clientWidth }) => scrollWidth > 1.5 * clientWidth));
  for (const tab of [tabs.last(), tabs.first()]) {
    // A real click would scroll by itself.
    await tab.dispatchEvent("click");
    await eventually(async () => {
      const [inner, outer] = [await tab.boundingBox(), await row.boundingBox()];
      const fadeStart = outer.x + outer.width - 24;
      assert.ok(inner.x > outer.x - 1 && inner.x + inner.width < fadeStart + 1);
    });
  }
});
