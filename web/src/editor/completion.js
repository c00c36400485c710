// Completion of parameters, built-in names and the file's own words.

import { params } from "../state/params.js";
import { itemOf, members } from "../state/tree.js";
import { ANNOTATIONS } from "./vocabulary.js";

/** @import { Completion, CompletionSource } from "@codemirror/autocomplete" */
/** @import { Schema } from "../types.js" */
/** @import { Vocabulary } from "./vocabulary.js" */

/**
 * @param {string[]} labels
 * @param {string} [detail]
 * @returns {Completion[]}
 */
const offer = (labels, detail) => labels.map((label) => ({ label, detail }));

/**
 * Parameters at every depth.
 * @param {Schema} schema
 * @returns {Completion[]}
 */
function parameters(schema) {
  return members(schema["x-control"] === "list" ? itemOf(schema) : schema).flatMap(([label, member]) => [
    { label, detail: "parameter", info: member.description || undefined, boost: 2 },
    ...parameters(member),
  ]);
}

/**
 * @param {Vocabulary} vocabulary
 * @returns {CompletionSource}
 */
export function completions({ keywords, types, functions, attributes, inputs }) {
  const builtIn = [...offer(keywords, "keyword"), ...offer(types, "type"), ...offer(functions, "function")];
  return ({ state, pos, explicit }) => {
    const line = state.doc.lineAt(pos);
    const before = line.text.slice(0, pos - line.from);
    const [, mark, word] = before.slice(-100).match(/([@.]?)(\w*)$/) ?? [];
    const result = { from: pos - word.length, validFor: /^\w*$/ };
    if (mark === "@") return { ...result, options: offer(before.includes("///") ? ANNOTATIONS : attributes) };
    const isNumber = /(^|\W)\d[\w.]*$/.test(before.slice(-100));
    if (before.includes("//") || isNumber || !(word || mark || explicit)) return null;

    const known = [
      ...(params.value ? parameters(params.value.schema) : []),
      ...offer(inputs, "input"),
      ...(mark ? [] : builtIn),
    ];
    const code = state.doc.toString().replace(/\/\/.*/g, "");
    const own = (code.match(mark ? /(?<=\.)[a-z_]\w+/gi : /\b[a-z_]\w{2,}/gi) ?? []).filter(
      (each) => each !== word,
    );
    // Of two with one label the later stays, so what is known about a name is not lost.
    const byLabel = new Map([...offer(own), ...known.reverse()].map((option) => [option.label, option]));
    return { ...result, options: [...byLabel.values()] };
  };
}
