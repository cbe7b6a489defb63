// The list of lessons, whose verdicts come from running them. The demo keeps its runs, so only the first visitor waits.
import { badge, byID, fill, h, plural, prose } from "./dom.js";
import { ask } from "./server.js";

const rows = [...document.querySelectorAll("[data-lesson]")];
const outcomes = new Map(); // by row: a result, or an Error

function showCells(row, content) {
  for (const cell of row.querySelectorAll("[data-side]")) fill(cell.querySelector(".verdict"), content(cell.dataset.side));
}

function showResult(row, result) {
  row.title = result.skipped ?? `Ran at ${new Date(result.ran_at).toLocaleTimeString()} on ${result.engines}`;
  showCells(row, (side) => {
    const { violated, finding } = result[side];
    const verdict = violated ? badge("harm", "✕ Broken") : badge("held", "✓ Held");
    return [result.recorded ? badge("plain", "Recorded") : verdict, h("span", finding)];
  });
}

function showWithoutResult(row, kind, label, reason) {
  row.title = "";
  showCells(row, () => [badge(kind, label), reason && h("span", prose(reason))]);
}

async function run(row, again) {
  if (row.ariaBusy) return;
  row.ariaBusy = "true";
  showWithoutResult(row, "waits", "Running…");
  const outcome = await ask("lesson", { lesson: row.dataset.lesson, again }).catch((error) => error);
  if (outcome instanceof Error) showWithoutResult(row, "plain", "Did not run", outcome.message);
  else showResult(row, outcome);
  row.ariaBusy = null;
  outcomes.set(row, outcome);
  showTally();
}

function showTally() {
  const all = [...outcomes.values()];
  const real = all.filter(({ broken, recorded }) => broken && !recorded);
  const recorded = all.filter(({ recorded }) => recorded).length;
  const failed = all.length - real.length - recorded;
  fill(byID("tally"),
    real.length > 0 && [`${plural(real.length, "lesson")} ran here: `,
      `${plural(real.filter(({ broken }) => broken.violated).length, "mistake")} did harm, and the fix held in ${real.filter(({ fixed }) => !fixed.violated).length}.`],
    recorded > 0 && [` Recordings stand in for ${recorded} more, whose servers this demo was not given. Each of those lessons says how to add its server.`],
    failed > 0 && ` ${plural(failed, "lesson")} did not run: click one to try again.`);
}

// runAll takes the rows in order, and gives way to a later call.
let latestRound = 0;
async function runAll(again) {
  const round = ++latestRound;
  outcomes.clear();
  showTally();
  for (const row of rows) if (!row.ariaBusy) showWithoutResult(row, "plain", "Waiting");
  for (const row of rows) if (round === latestRound && !outcomes.has(row)) await run(row, again);
}

for (const row of rows) {
  for (const cell of row.querySelectorAll("[data-side]")) cell.addEventListener("click", () => run(row, true));
}
byID("run-all").addEventListener("click", () => runAll(true));
runAll(false);
