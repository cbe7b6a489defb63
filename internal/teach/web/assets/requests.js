// The Shop page's calls to the public API, and the list that shows each as a curl command.
import { badge, byID, copyButton, h } from "./dom.js";
import { reach } from "./server.js";

const MAX_SHOWN = 30;

export async function send(bearer, method, path, body) {
  const headers = { Authorization: `Bearer ${bearer}` };
  const response = await reach(path, { method, headers, body: body && JSON.stringify(body) });
  return { ok: response.ok, status: response.status, body: response.status === 204 ? null : await response.json() };
}

export async function sendAndShow(bearer, method, path, body) {
  const answer = await send(bearer, method, path, body);
  // The style sheet cuts the bearer short on the screen, and a copy still has all of it.
  const curl = h("pre.curl",
    `curl -X ${method} ${quoted(location.origin + path)} -H 'Authorization: Bearer `, h("span.bearer", bearer), "'",
    body && ` \\\n  -d ${quoted(JSON.stringify(body))}`);
  const list = byID("requests");
  list.prepend(h("li",
    h("div.row",
      badge(answer.ok ? "held" : "harm", [answer.status, answer.body?.code].join(" ").trim()),
      h("strong", `${method} ${decodeURIComponent(path)}`),
      copyButton("Copy", () => curl.textContent, { "aria-label": `Copy the command for ${method} ${path}` })),
    curl,
    answer.body && h("details", h("summary", "Answer"), h("pre", JSON.stringify(answer.body, null, 2)))));
  list.children[MAX_SHOWN]?.remove();
  return answer;
}

// Between single quotes, a POSIX shell gives a meaning to no character but the quote itself.
const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;
