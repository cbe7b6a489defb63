// The Race page: a lane for each contender, filled in as the demo reports.
import { badge, byID, count, fill, h, plural } from "./dom.js";
import { post } from "./server.js";

const form = byID("entry");
let running; // the AbortController of the race under way

function entry() {
  const fields = new FormData(form);
  const contenders = fields.getAll("guard").flatMap((guard) => fields.getAll("gathering").map((mode) => ({ guard, gathered: mode === "on" })));
  return { buyers: Number(fields.get("buyers")), stock: Number(fields.get("stock")), contenders };
}

async function* jsonLines(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = "", chunk; !(chunk = await reader.read()).done;) {
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop();
    yield* lines.map((line) => JSON.parse(line));
  }
}

async function race(request, signal) {
  const lanes = request.contenders.map((contender) => ({ ...contender, phase: "waiting" }));
  try {
    showLanes(lanes, request.stock);
    for await (const { progress, report, problem } of jsonLines(await post("race", request, signal))) {
      if (problem) throw new Error(problem.detail);
      if (report) return showReport(report);
      Object.assign(lanes[progress.run], progress);
      showLanes(lanes, request.stock);
    }
    throw new Error("the demo stopped answering.");
  } catch (error) {
    fill(byID("summary"), signal.aborted ? "Stopped." : [h("strong", "The race did not finish: "), error.message]);
    showLanes(lanes.map((lane) => (lane.result ? lane : { ...lane, phase: "not finished" })), request.stock);
  }
}

const bar = (kind, value, most) => h(`span.${kind}`, { "--share": Math.min(value / most, 1) });
const gauge = (title, figure, ...bars) =>
  h("td", { "data-title": title }, h("div.gauge", h("span.track", { "aria-hidden": "true" }, bars), h("span.figure", figure)));
const milliseconds = (ms) => (ms < 10 ? ms.toFixed(1) : count(ms));

function showLanes(lanes, stock) {
  const sold = (lane) => lane.result?.audit.units ?? lane.units ?? 0;
  const most = (figure) => Math.max(...lanes.map(({ result }) => result?.[figure] ?? 0));
  const units = Math.max(2 * stock, ...lanes.map(sold));
  fill(byID("lanes"), lanes.map((lane) => {
    const { guard, gathered, result, phase } = lane;
    return h(`tr.${result?.audit.ok === false ? "failed" : ""}`, { "data-guard": guard },
      h("th", { scope: "row" }, guard === "none" ? "no guard" : guard, " ", h("span.muted", gathered ? "gathered" : "one by one")),
      gauge("Units sold", [h(sold(lane) > stock ? "strong.over" : "strong", count(sold(lane))), h("span.muted", ` / ${count(stock)}`)],
        bar("excess", sold(lane), units), bar("within", Math.min(sold(lane), stock), units), bar("limit", stock, units)),
      gauge("Checkouts/s", result && h("strong", count(result.checkouts_per_s)), result && bar("rate", result.checkouts_per_s, most("checkouts_per_s"))),
      gauge("p50 · p99, ms", result && [h("strong", milliseconds(result.p50_ms)), h("span.muted", ` · ${milliseconds(result.p99_ms)}`)],
        result && [bar("p99", result.p99_ms, most("p99_ms")), bar("p50", result.p50_ms, most("p99_ms"))]),
      h("td", result ? verdict(result.audit) : phase && badge(["waiting", "not finished"].includes(phase) ? "plain" : "waits", phase)));
  }));
}

function verdict({ ok, oversold }) {
  return ok ? badge("held", "✓ Balances") : badge("harm", oversold ? `✕ Oversold by ${count(oversold)}` : "✕ Broken");
}

function showReport({ load, instances, engines, machine, results }) {
  const demand = load.buyers * load.tries;
  const cutShort = results.filter(({ checkouts }) => checkouts < demand);
  const failed = results.filter(({ audit }) => !audit.ok);
  fill(byID("summary"),
    h("p", h("strong", "Ran on ", engines.map(({ name, version }) => [name, version].join(" ").trim()).join(", "), ". "),
      `${plural(load.buyers, "buyer")} wanted ${plural(demand, "unit")} from ${instances} instances, all in one process (${machine}).`),
    engines.some(({ embedded }) => embedded) && h("p.muted",
      "The audits are real, but the speed is not a server's: SQLite has one writer, and the embedded Redis is slow at Lua. For true figures, run ",
      h("code", "lockstock demo --servers"), "."),
    cutShort.length > 0 && h("p.muted", `The ${load.duration_ns / 1e9} s ran out before the crowd was served: ${cutShort.map(({ name }) => name).join("; ")}.`),
    failed.length > 0 && h("details", h("summary", "What the audits found"),
      h("ul", failed.flatMap(({ name, audit }) => audit.problems.map((problem) => h("li", h("strong", name), ": ", problem))))));
}

function preview() {
  if (running || !form.checkValidity()) return;
  const { contenders, stock } = entry();
  showLanes(contenders, stock);
  fill(byID("summary"));
}

form.addEventListener("input", preview);
byID("start").addEventListener("click", (event) => {
  if (!running) return;
  event.preventDefault();
  running.abort();
});
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const request = entry();
  if (!request.contenders.length) return fill(byID("summary"), "Choose at least one guard, and gathering off, on or both.");
  running = new AbortController();
  byID("start").textContent = "Stop";
  fill(byID("summary"), "Racing…");
  await race(request, running.signal);
  running = undefined;
  byID("start").textContent = "Start";
});
preview();
