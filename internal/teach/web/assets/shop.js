// The Shop page: a storefront on the public API.
import { badge, button, byID, count, fill, h, prose } from "./dom.js";
import { send, sendAndShow } from "./requests.js";
import { ask } from "./server.js";

const REFRESH_MS = 1000;
const GOODS_A_PAGE = 12;
const ORDERS_SHOWN = 5;

let bearers;
let cart = { items: [] };
let cursors = []; // that lead to the page of the catalogue on show
let submission; // the last one, which the second half of a double click sends again

// Actions and refreshes take turns, so each works on what the one before it left.
let turn = Promise.resolve();
function inTurn(action) {
  const done = turn.then(action).then(() => refresh(send));
  turn = done.catch(() => {}); // the caller hears of it
  return done;
}

async function signIn() {
  bearers = await ask("bearers", { buyer: byID("buyer").value });
  submission = undefined;
  fill(byID("outcome"));
  await refresh(sendAndShow);
}

async function refresh(get) {
  const cursor = cursors.length ? `&cursor=${encodeURIComponent(cursors.at(-1))}` : "";
  await Promise.all([
    load(get, `/v1/skus?limit=${GOODS_A_PAGE}${cursor}`, showGoods),
    load(send, "/v1/cart", showCart),
    load(send, `/v1/orders?limit=${ORDERS_SHOWN}`, showOrders),
  ]);
  for (const clock of document.querySelectorAll("time")) clock.textContent = timeLeft(clock.dateTime);
}

// load leaves a part of the page alone unless its data has changed.
const shown = new Map();
async function load(get, path, show) {
  const { ok, body } = await get(bearers.buyer, "GET", path);
  if (!ok) throw new Error(body.detail);
  if (shown.get(show) !== JSON.stringify(body)) show(body);
  shown.set(show, JSON.stringify(body));
}

async function act(bearer, method, path, body) {
  const answer = await sendAndShow(bearer, method, path, body);
  if (answer.ok) fill(byID("outcome"));
  else sayRefused(answer);
  return answer;
}

const say = (kind, title, text) => fill(byID("outcome"), badge(kind, title), " ", prose(text));
const sayRefused = ({ body }) => say("harm", body.code, body.detail);

function changeQuantity(sku, change) {
  const quantity = (cart.items.find((line) => line.sku === sku)?.quantity ?? 0) + change;
  const path = `/v1/cart/items/${encodeURIComponent(sku)}`;
  return quantity > 0 ? act(bearers.buyer, "PUT", path, { quantity }) : act(bearers.buyer, "DELETE", path);
}

async function order(copies) {
  submission = undefined;
  if (!cart.items.length) return say("plain", "Empty", "Put something in the cart first.");
  const issued = await act(bearers.buyer, "POST", "/v1/order-tokens");
  if (!issued.ok) return;
  const receiver = { name: byID("buyer").value, mobile: "555-0100" };
  submission = { body: { token: issued.body.token, from_cart: true, receiver, expected_total: cart.total }, answers: [] };
  await submit(copies);
}

async function submit(copies) {
  if (!submission) return;
  const { body, answers } = submission;
  answers.push(...await Promise.all(Array.from({ length: copies }, () => sendAndShow(bearers.buyer, "POST", "/v1/orders", body))));
  const orders = new Set(answers.filter(({ ok }) => ok).map(({ body }) => body.order_no));
  const replies = answers.map(({ status, body }) => `\`${body.code ?? status}\``).sort().join(" and ");
  if (!orders.size) sayRefused(answers.find(({ body }) => body.code !== "token_in_use") ?? answers[0]);
  else if (answers.length === 1) say("held", "Ordered", "The units are reserved until you pay or the time runs out.");
  else say("held", `${answers.length} requests, ${orders.size} order`, `They carried one token, and were answered ${replies}.`);
}

const pay = ({ order_no, total }) =>
  act(bearers.payments, "POST", `/v1/orders/${order_no}/payment`, { reference: `demo-${order_no}`, amount: total });

const cancel = ({ order_no }) => act(bearers.buyer, "POST", `/v1/orders/${order_no}/cancel`);

const money = (minorUnits) => (minorUnits / 100).toLocaleString("en", { minimumFractionDigits: 2 });

function timeLeft(deadline) {
  const seconds = Math.max(0, Math.ceil((Date.parse(deadline) - Date.now()) / 1000));
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

function showGoods({ items, next_cursor }) {
  fill(byID("goods"), items.map(product));
  const turnTo = (pages) => () => inTurn(() => { cursors = pages; return refresh(sendAndShow); });
  fill(byID("paging"), (cursors.length > 0 || next_cursor) && [
    button("Previous", turnTo(cursors.slice(0, -1)), { off: !cursors.length }),
    button("Next", turnTo([...cursors, next_cursor]), { off: !next_cursor }),
  ]);
}

function product(sku) {
  const places = ["available", "reserved", "sold"];
  const { flash } = sku;
  const terms = [!sku.on_sale && "off sale", flash?.per_buyer && `${flash.per_buyer} per buyer`, flash?.order_timeout && `${flash.order_timeout} to pay`];
  return h("li.card", { "data-sku": sku.sku },
    h("div.row", h("h3", sku.name), h("span.figure", money(sku.price))),
    h("p.muted", h("code", sku.sku), terms.filter(Boolean).map((term) => ` · ${term}`)),
    h("div.units", { "aria-hidden": "true" }, places.map((place) => sku[place] > 0 && h(`span.${place}`, { "--units": sku[place] }))),
    h("div.row",
      h("dl", places.map((place) => h(`div.${place}`, h("dt", place), h("dd.figure", count(sku[place]))))),
      button("Add", () => inTurn(() => changeQuantity(sku.sku, 1)), { key: sku.sku, "aria-label": `Add ${sku.name} to the cart` })));
}

function showCart(latest) {
  cart = latest;
  byID("total").textContent = money(cart.total);
  const stepper = ({ sku, name }, sign, change, verb) =>
    button(sign, () => inTurn(() => changeQuantity(sku, change)), { key: sign + sku, kind: "quiet", "aria-label": `${verb} one ${name}` });
  fill(byID("cart"), !cart.items.length && h("li.muted", "Nothing yet. A cart holds no stock: only an order does."),
    cart.items.map((line) => h("li.row",
      h("span", line.name, !line.checked && " (not ticked)"),
      stepper(line, "−", -1, "Remove"), h("span.figure", count(line.quantity)), stepper(line, "+", 1, "Add"),
      h("span.figure.amount", money(line.price * line.quantity)))));
}

function showOrders({ items }) {
  const kinds = { pending: "waits", paid: "held", cancelled: "plain" };
  fill(byID("orders"), !items.length && h("li.muted", "None yet."), items.map((order) =>
    h("li.card", { "data-status": order.status },
      h("div.row", badge(kinds[order.status], order.status), h("code.muted", order.order_no), h("strong.figure", money(order.total))),
      h("p", order.items.map(({ quantity, name }) => `${count(quantity)} × ${name}`).join(", ")),
      order.status === "pending" && h("div.row",
        button("Pay", () => inTurn(() => pay(order)), { key: `pay ${order.order_no}`, kind: "primary" }),
        button("Cancel", () => inTurn(() => cancel(order)), { key: `cancel ${order.order_no}` }),
        h("span", h("time.figure", { datetime: order.expires_at }), " to pay")),
      order.cancel_reason && h("p.muted",
        order.cancel_reason === "timeout" ? "The time ran out" : `The ${order.cancel_reason} cancelled it`, ", and the stock went back."))));
}

byID("buyer").addEventListener("change", () => inTurn(signIn));
byID("order").addEventListener("click", ({ detail: clicks }) => inTurn(() => (clicks > 1 ? submit(1) : order(1))));
byID("order-twice").addEventListener("click", ({ detail: clicks }) => clicks > 1 || inTurn(() => order(2)));

function keepFresh() {
  const again = () => setTimeout(keepFresh, REFRESH_MS);
  if (document.hidden) again();
  else inTurn().finally(again);
}

await inTurn(signIn);
keepFresh();
