// The products, each with where its units are and whether it can be bought now.
import { badge, button, byID, count, h, update } from "../dom.js";
import { PagedList } from "./resource.js";
import { money } from "./words.js";

const PLACES = ["available", "reserved", "sold"];

export class Catalogue {
  #cart;

  constructor(client, onChange, cart) {
    this.#cart = cart;
    this.list = new PagedList(client, "/v1/skus?limit=12", onChange);
  }

  show() {
    update(byID("goods-status"), this.list.status());
    update(byID("goods"), this.list.emptyNote("The shop has no products."), this.list.items.map((product) => this.#card(product)));
    update(byID("paging"), this.list.buttons("Previous", "Next"));
  }

  #card(product) {
    const { sku, name, price, flash } = product;
    const obstacle = whyNotOnSale(product);
    const terms = [flash?.per_buyer && `${flash.per_buyer} per buyer`, flash?.order_timeout && `${flash.order_timeout} to pay`];
    const inCart = this.#cart.lines.find((line) => line.sku === sku)?.quantity;
    return h("li.card", { "data-sku": sku },
      h("div.row", h("h3", name), h("span.figure", money(price))),
      h("p.muted", h("code", sku), terms.filter(Boolean).map((term) => ` · ${term}`)),
      h("div.units", { "aria-hidden": "true" }, PLACES.map((place) => product[place] > 0 && h(`span.${place}`, { "--units": product[place] }))),
      h("dl", PLACES.map((place) => h(`div.${place}`, h("dt", place), h("dd.figure", count(product[place]))))),
      h("div.row.buy",
        h("span", obstacle && badge("plain", obstacle), " ", inCart && `${count(inCart)} in the cart`),
        button("Add", () => this.#cart.add(product, 1), { key: sku, off: Boolean(obstacle), "aria-label": `Add ${name} to the cart` })));
  }
}

// This is only a forecast, on the browser's clock. The shop decides when the order arrives.
function whyNotOnSale({ on_sale: onSale, flash, available, reserved }) {
  if (flash && Date.now() >= Date.parse(flash.ends_at)) return "Sale over";
  if (!onSale) return "Off sale";
  if (flash && Date.now() < Date.parse(flash.starts_at)) return `Opens ${new Date(flash.starts_at).toLocaleString("en", { dateStyle: "medium", timeStyle: "short" })}`;
  if (available === 0) return reserved > 0 ? "Sold out for now" : "Sold out";
}
