// Bundles the editor's libraries into dist/libraries.js, under their licences.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";

const web = fileURLToPath(new URL(".", import.meta.url));

/** @satisfies {import("esbuild").BuildOptions} */
const options = {
  absWorkingDir: web,
  entryPoints: ["src/editor/libraries.js"],
  outdir: "dist",
  bundle: true,
  minify: true,
  format: "esm",
};

/** @param {string} folder */
function licence(folder) {
  const names = readdirSync(join(web, folder)).filter((name) => /^licen[cs]e/i.test(name));
  return names.map((name) => readFileSync(join(web, folder, name), "utf8"));
}

const inputs = Object.keys(buildSync({ ...options, write: false, metafile: true }).metafile.inputs);
const packages = inputs.flatMap((path) => path.match(/.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []);
const licences = [...new Set(packages.flatMap(licence))];
buildSync({ ...options, banner: { js: `/*\n${licences.join("\n")}*/` } });
