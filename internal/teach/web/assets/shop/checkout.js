// Placing an order. The request is stored before it is sent, and no new token is taken until its answer is final.
import { byID, h, update } from "../dom.js";
import { follow, say, sayClosed, sayRefused, watchOutcome, withRetries } from "./outcome.js";
import { forgetPending, keepPending, pendingOrder } from "./pending.js";
import { explain } from "./words.js";

export class Checkout {
  #client;
  #cart;
  #onChange;
  #onOrder;
  #working = false;
  #last = {}; // the latest request: its body, all its answers, and whether its "Ordered" is still on show

  constructor(client, onChange, cart, onOrder) {
    [this.#client, this.#onChange, this.#cart, this.#onOrder] = [client, onChange, cart, onOrder];
    // The second click of a double click is sent too, to show that it does no harm.
    byID("order").onclick = ({ detail: clicks }) => (clicks > 1 ? this.#repeat() : this.#place(1));
    byID("order-twice").onclick = ({ detail: clicks }) => clicks > 1 || this.#place(2);
  }

  // resume sends again what an earlier page left without an answer.
  resume() {
    if (this.#pending) this.#place(1);
  }

  get #pending() {
    return pendingOrder(this.#client.buyer);
  }

  #place(copies) {
    if (this.#working) return;
    this.#cart.enqueue(() => this.#work(async () => {
      const body = this.#pending ?? await this.#nextRequest();
      return Boolean(body) && this.#submit(body, copies);
    }));
  }

  #repeat() {
    this.#cart.enqueue(() => this.#last.onShow?.() && this.#work(() => this.#submit(this.#last.body, 1)));
  }

  async #work(action) {
    this.#working = true;
    this.#onChange();
    const succeeded = await action();
    this.#working = false;
    this.#onChange();
    const reloaded = this.#cart.resource.load();
    if (succeeded) await reloaded; // the next press must not see the lines that were just ordered
    return succeeded;
  }

  async #nextRequest() {
    const cart = this.#cart.resource.value;
    if (!cart) return say("plain", "Not ordered", "The cart has not loaded yet.");
    if (!cart.items.some(({ checked }) => checked)) {
      if (this.#last.onShow?.()) return this.#last.body; // a second press for the order that has just emptied the cart
      return say("plain", "Not ordered", cart.items.length ? "Tick a line of the cart first." : "Put something in the cart first.");
    }

    const issued = await withRetries(this.#client, "Ordering…", () => this.#client.send({ method: "POST", path: "/v1/order-tokens" }));
    if (!issued.ok) return sayRefused("Not ordered", issued);
    const receiver = { name: this.#client.buyer, mobile: "555-0100" };
    const body = this.#pending ?? { token: issued.body.token, from_cart: true, receiver, expected_total: cart.total }; // another tab may have been first
    keepPending(this.#client.buyer, body);
    return body;
  }

  async #submit(body, copies) {
    const answers = this.#last.body?.token === body.token ? this.#last.answers : [];
    this.#last = { body, answers };
    const answer = await withRetries(this.#client, "Ordering…", async () => {
      const latest = await Promise.all(Array.from({ length: copies }, () => this.#client.send({ method: "POST", path: "/v1/orders", body })));
      answers.push(...latest);
      return latest.find(({ ok }) => ok) ?? latest.find(({ final }) => final) ?? latest[0];
    });
    if (!answer.final) {
      say("waits", "Not confirmed", explain(answer), " The order may or may not exist. Send it again to find out.");
      return false;
    }

    forgetPending(this.#client.buyer, body);
    this.#report(answer, answers);
    this.#onOrder();
    return answer.ok;
  }

  #report(answer, answers) {
    if (!answer.ok) return sayRefused("Not ordered", answer, this.#cart.lines);
    if (answer.body.status !== "pending") return sayClosed(answer.body);
    say("held", "Ordered", "The units are reserved until you ", h("a", { href: "#orders-section" }, "pay"), " or the time runs out.", answers.length > 1 && tally(answers));
    this.#last.onShow = watchOutcome();
    follow(this.#client, answer.body);
  }

  show() {
    const unconfirmed = this.#pending && !this.#working;
    update(byID("order"), unconfirmed ? "Send it again" : "Place order");
    update(byID("unconfirmed"), unconfirmed && "Your last order has no final answer yet. Sending it again is safe: it carries the same idempotency token, so it makes one order at most.");
  }
}

function tally(answers) {
  const orders = new Set(answers.filter(({ ok }) => ok).map(({ body }) => body.order_no));
  const replies = new Set(answers.map(({ status, code }) => code ?? (status || "no answer")));
  return ` ${answers.length} requests, ${orders.size} order: they carried one token (${[...replies].join(", ")}).`;
}
