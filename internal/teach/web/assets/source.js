// The Go code of a fix, with its comments and strings set apart.
import { h } from "./dom.js";

const COMMENT_OR_STRING = /(\/\/.*|`[^`]*`|"(?:[^"\\\n]|\\.)*")/;

export const source = ({ file, line, code }) => [
  h("h2", "The fix, in ", h("code", `${file}:${line}`)),
  h("pre.card", { tabindex: 0 }, code.split(COMMENT_OR_STRING).map((part, i) => (i % 2 ? h(part.startsWith("//") ? "span.muted" : "span.string", part) : part))),
];
