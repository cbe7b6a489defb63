// What the servers hold after a step, with what that step changed marked.
import { badge, h } from "./dom.js";

const changed = (now, before) => (JSON.stringify(now) === JSON.stringify(before) ? "" : "changed");
const part = (title, content) => h("div", h("h2.label", title), content);

export const state = (now, before) => [
  now.stock.length > 0 && part("Stock row", stock(now.stock, before.stock)),
  part("Locks", list(now.locks, before.locks, "None is held", ({ name, holder, where, expires }) =>
    [h("span", h("strong", holder), " holds ", h("code", name)), h("span.muted", where, expires && ", a lease")])),
  part("Orders", list(now.orders, before.orders, "None", ({ buyer, quantity, sku, status }) =>
    [h("span", h("strong", buyer), ` ${quantity} × ${sku}`), badge({ pending: "waits", paid: "held" }[status] ?? "plain", status)])),
  now.notes && part("Also", list(now.notes, before.notes ?? [], "", (note) => note)),
];

function stock(rows, before) {
  const columns = ["available", "reserved", "sold", "version"];
  return h("table.stock",
    h("tr", h("td"), columns.map((column) => h("th", { scope: "col" }, column))),
    rows.map((row, i) => h("tr", h("th", { scope: "row" }, row.sku),
      columns.map((column) => h(`td.figure.${column}.${changed(row[column], before[i]?.[column])}`, row[column])))));
}

function list(items, before, none, describe) {
  const known = new Set(before.map((item) => JSON.stringify(item)));
  if (!items.length) return h("ul", h(`li.muted.${changed(items, before)}`, none));
  return h("ul", items.map((item) => h(`li.row.${known.has(JSON.stringify(item)) ? "" : "changed"}`, describe(item))));
}
