// The list of lessons, whose verdicts come from running them.
import { badge, byID, fill, h, plural } from "./dom.js";
import { ask } from "./server.js";

const rows = [...document.querySelectorAll("[data-lesson]")];

// The tab remembers verdicts, so that coming back from a lesson does not run them all again.
const remembered = JSON.parse(sessionStorage.getItem("verdicts")) ?? {};
const outcomes = new Map();

function showCells(row, content) {
  for (const cell of row.querySelectorAll("[data-side]")) fill(cell.querySelector(".verdict"), content(cell.dataset.side));
}

function show(row, outcome) {
  outcomes.set(row, outcome);
  row.title = outcome.skipped ?? `Ran at ${outcome.at} on ${outcome.engines}`;
  showCells(row, (side) => {
    const { violated, finding } = outcome[side];
    const verdict = violated ? badge("harm", "✕ Broken") : badge("held", "✓ Held");
    return [outcome.recorded ? badge("plain", "Recorded") : verdict, h("span", finding)];
  });
}

async function run(row) {
  if (row.ariaBusy) return;
  row.ariaBusy = "true";
  outcomes.delete(row);
  showCells(row, () => badge("waits", "Running…"));
  try {
    const { broken, fixed, engines, recorded, skipped } = await ask("lesson", { lesson: row.dataset.lesson });
    const brief = ({ violated, finding }) => ({ violated, finding });
    show(row, { broken: brief(broken), fixed: brief(fixed), engines, recorded, skipped, at: new Date().toLocaleTimeString() });
  } catch (error) {
    showCells(row, () => [badge("plain", "Did not run"), h("span", error.message)]);
  }
  row.ariaBusy = null;
  remembered[row.dataset.lesson] = outcomes.get(row)?.recorded ? undefined : outcomes.get(row);
  sessionStorage.setItem("verdicts", JSON.stringify(remembered));
  showTally();
}

function showTally() {
  const real = [...outcomes.values()].filter(({ recorded }) => !recorded);
  const recorded = outcomes.size - real.length;
  fill(byID("tally"),
    `${plural(real.length, "lesson")} ran here: `,
    `${plural(real.filter(({ broken }) => broken.violated).length, "mistake")} did harm, and the fix held in ${real.filter(({ fixed }) => !fixed.violated).length}.`,
    recorded > 0 && [` Recordings stand in for ${recorded} more, which `, h("code", "lockstock demo --servers"), " runs on real servers."]);
}

let waiting = [];
async function runInOrder(some) {
  const alreadyWorking = waiting.length > 0;
  waiting = some;
  for (const row of some) showCells(row, () => badge("plain", "Waiting"));
  while (!alreadyWorking && waiting.length) await run(waiting.shift());
}

for (const row of rows) {
  for (const cell of row.querySelectorAll("[data-side]")) cell.addEventListener("click", () => run(row));
  if (remembered[row.dataset.lesson]) show(row, remembered[row.dataset.lesson]);
}
byID("run-all").addEventListener("click", () => runInOrder([...rows]));
showTally();
runInOrder(rows.filter((row) => !outcomes.has(row)));
