// Draws a race: a lane for each contender, and what the runs so far have shown.
import { badge, byID, count, h, plural, update } from "./dom.js";

const bar = (kind, value, most) => h(`span.${kind}`, { "--share": Math.min(value / most, 1) });
const gauge = (title, figure, ...bars) =>
  h("td", { "data-title": title }, h("div.gauge", h("span.track", { "aria-hidden": "true" }, bars), h("span.figure", figure)));
const milliseconds = (ms) => (ms < 10 ? ms.toFixed(1) : count(ms));
const guardName = (guard) => (guard === "none" ? "no guard" : guard);
const commitName = (gathered) => (gathered ? "group commit" : "one by one");

export function showLanes(lanes, stock) {
  const sold = (lane) => lane.result?.audit.units ?? lane.units ?? 0;
  const most = (figure) => Math.max(...lanes.map(({ result }) => result?.[figure] ?? 0));
  const units = Math.max(2 * stock, ...lanes.map(sold));
  update(byID("lanes"), lanes.map((lane) => {
    const { guard, gathered, result } = lane;
    const unsafe = guard === "none" || result?.audit.ok === false;
    return h(`tr.${unsafe ? "unsafe" : ""}`, { "data-guard": guard },
      h("th", { scope: "row" }, guardName(guard), " ", h("span.muted", commitName(gathered))),
      gauge("Units sold", [h(sold(lane) > stock ? "strong.over" : "strong", count(sold(lane))), h("span.muted", ` / ${count(stock)}`)],
        bar("excess", sold(lane), units), bar("within", Math.min(sold(lane), stock), units), bar("limit", stock, units)),
      gauge("Checkouts/s", result && h("strong", count(result.checkouts_per_s)), result && bar("rate", result.checkouts_per_s, most("checkouts_per_s"))),
      gauge("p50 · p99, ms", result && [h("strong", milliseconds(result.p50_ms)), h("span.muted", ` · ${milliseconds(result.p99_ms)}`)],
        result && [bar("p99", result.p99_ms, most("p99_ms")), bar("p50", result.p50_ms, most("p99_ms"))]),
      h("td", h("div.badges", result ? [verdict(result.audit), result.cut_short && badge("waits", "cut short")] : phaseBadge(lane.phase))));
  }));
}

const phaseBadge = (phase) => phase && badge(["waiting", "not run"].includes(phase) ? "plain" : "waits", phase);

function verdict({ ok, oversold, caveat }) {
  if (!ok) return badge("harm", oversold ? `✕ Oversold by ${count(oversold)}` : "✕ Broken");
  if (caveat) return badge("waits", caveat === "luck" ? "Balances by luck" : "Nobody to race");
  return badge("held", "✓ Balances");
}

// remarks lists each sentence once, after the names of the runs that it is about.
function remarks(results, sentencesOf) {
  const runsOf = new Map();
  for (const result of results) {
    const name = `${guardName(result.guard)}, ${commitName(result.gathered)}`;
    for (const sentence of sentencesOf(result) ?? []) runsOf.set(sentence, [...(runsOf.get(sentence) ?? []), name]);
  }
  return [...runsOf].map(([sentence, names]) => h("li", h("strong", names.join("; ")), ": ", sentence));
}

export function showReport(report) {
  if (!report?.engines) return update(byID("summary"));
  const { load, instances, engines, machine } = report;
  const results = report.results ?? [];
  const findings = remarks(results, ({ audit }) => audit.problems);
  update(byID("summary"),
    h("p", h("strong", "Ran on ", engines.map(({ name, version }) => [name, version].join(" ").trim()).join(", "), ". "),
      `${plural(load.buyers, "buyer")} wanted ${plural(load.buyers * load.tries, "unit")} from ${instances} instances, all in one process (${machine}).`),
    h("ul", remarks(results, ({ notes }) => notes)),
    findings.length > 0 && [h("h2", "What the audits found"), h("ul", findings)]);
}
