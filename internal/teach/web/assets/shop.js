// The Shop page: a storefront on the public API. All that belongs to a buyer is made anew when another is chosen.
import { byID } from "./dom.js";
import { Cart } from "./shop/cart.js";
import { Catalogue } from "./shop/catalogue.js";
import { Checkout } from "./shop/checkout.js";
import { Client } from "./shop/client.js";
import { clearLog } from "./shop/log.js";
import { Orders } from "./shop/orders.js";
import { clearOutcome } from "./shop/outcome.js";

const CLOCK_MS = 500; // the countdowns and the flash windows change with time alone

const choice = byID("buyer");
let client;
let parts = [];

function show() {
  for (const part of parts) part.show();
}

// The tab remembers the buyer. The menu only shows it, so that the two cannot disagree after Back or a reload.
function openShop() {
  client?.close();
  clearLog();
  clearOutcome();
  choice.value = sessionStorage.getItem("buyer");
  choice.value ||= choice.options[0].value;

  client = new Client(choice.value);
  const cart = new Cart(client, show);
  const catalogue = new Catalogue(client, show, cart);
  const orders = new Orders(client, show, () => catalogue.list.load());
  const checkout = new Checkout(client, show, cart, () => {
    orders.list.turnToFirst();
    catalogue.list.load();
  });
  parts = [catalogue, cart, checkout, orders];
  show();
  checkout.resume();
}

choice.addEventListener("change", () => {
  sessionStorage.setItem("buyer", choice.value);
  openShop();
});
addEventListener("pageshow", ({ persisted }) => persisted && openShop());
setInterval(show, CLOCK_MS);
openShop();
