// Highlighting and indenting for WGSL, GLSL and manifests.

import { completions } from "./completion.js";
import { HighlightStyle, StreamLanguage, syntaxHighlighting, tags, toml } from "./libraries.js";
import { GLSL, WGSL } from "./vocabulary.js";

/** @import { StringStream } from "@codemirror/language" */
/** @import { Vocabulary } from "./vocabulary.js" */

/**
 * @typedef {object} State
 * @property {number} comments How many block comments are open.
 * @property {number} brackets
 * @property {"text" | "arguments" | null} doc Where in a `///` comment the line has got to.
 */

const NUMBER = /^(0x[\da-f]+|(\d+\.?\d*|\.\d+)(e[+-]?\d+)?)[fhiu]?/i;
const WORD = /^[\p{L}_][\p{L}\p{N}_]*/u;

/**
 * @param {StringStream} stream
 * @param {State} state
 * @param {boolean} nests
 */
function blockComment(stream, state, nests) {
  while (state.comments > 0 && !stream.eol()) {
    if (stream.match("*/")) state.comments--;
    else if (nests && stream.match("/*")) state.comments++;
    else stream.next();
  }
  return "comment";
}

/**
 * @param {StringStream} stream
 * @param {State} state
 */
function docComment(stream, state) {
  if (stream.match(/^@\w+/)) {
    state.doc = stream.peek() === "(" ? "arguments" : "text";
    return "meta";
  }
  if (state.doc === "text") stream.match(/^.[^@]*/);
  else if (stream.match(NUMBER)) return "number";
  else if (!stream.match(WORD) && stream.next() === ")") state.doc = "text";
  return "comment";
}

/** @param {Vocabulary} vocabulary */
function shading(vocabulary) {
  const [keywords, types, functions] = [vocabulary.keywords, vocabulary.types, vocabulary.functions].map(
    (names) => new Set(names),
  );

  /**
   * @param {StringStream} stream
   * @param {State} state
   */
  function token(stream, state) {
    if (stream.sol()) state.doc = null;
    if (state.doc) return docComment(stream, state);
    if (state.comments === 0 && stream.match("/*")) state.comments = 1;
    if (state.comments > 0) return blockComment(stream, state, vocabulary === WGSL);
    if (stream.eatSpace()) return null;
    if (stream.match("///")) state.doc = "text";
    if (state.doc || stream.match(/^\/\/.*/)) return "comment";
    if (stream.match(/^[#@]\w+/)) return "meta";
    if (stream.match(/^"[^"]*"?/)) return "string";
    if (stream.match(NUMBER)) return "number";
    if (stream.match(WORD)) {
      const word = stream.current();
      if (keywords.has(word)) return "keyword";
      if (types.has(word) || /^[A-Z][a-z]/.test(word)) return "typeName";
      if (stream.peek() !== "(") return "variableName";
      return functions.has(word) ? "variableName.standard" : "variableName.function";
    }
    const mark = stream.next() ?? "";
    state.brackets = Math.max(0, state.brackets + Number("{(".includes(mark)) - Number("})".includes(mark)));
    return "punctuation";
  }

  return StreamLanguage.define({
    startState: () => /** @type {State} */ ({ comments: 0, brackets: 0, doc: null }),
    token,
    indent: (state, after, { unit }) => Math.max(0, state.brackets - Number(/^[})]/.test(after))) * unit,
    languageData: {
      commentTokens: { line: "//", block: { open: "/*", close: "*/" } },
      closeBrackets: { brackets: ["(", "[", "{", '"'] },
      indentOnInput: /^\s*[})]$/,
      autocomplete: completions(vocabulary),
    },
  });
}

const LANGUAGES = { wgsl: shading(WGSL), glsl: shading(GLSL), toml: StreamLanguage.define(toml) };

const colours = syntaxHighlighting(
  HighlightStyle.define([
    { tag: tags.comment, class: "comment" },
    { tag: [tags.keyword, tags.atom], class: "keyword" },
    { tag: [tags.typeName, tags.propertyName], class: "type" },
    { tag: tags.standard(tags.variableName), class: "builtin" },
    { tag: tags.function(tags.variableName), class: "call" },
    { tag: tags.meta, class: "meta" },
    { tag: tags.string, class: "string" },
    { tag: tags.number, class: "literal" },
    { tag: tags.punctuation, class: "mark" },
  ]),
);

/** @param {string} path */
export function languageOf(path) {
  const name = /\.toml$/i.test(path) ? "toml" : /\.wgsl$/i.test(path) ? "wgsl" : "glsl";
  return [LANGUAGES[name], colours];
}
