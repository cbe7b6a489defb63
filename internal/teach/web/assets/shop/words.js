// What a buyer is told. The API's `detail` is for whoever writes the client, so the page has its own words for each code.
import { count } from "../dom.js";

export const money = (minorUnits) => (minorUnits / 100).toLocaleString("en", { minimumFractionDigits: 2 });

export const units = ({ quantity, name }) => `${count(quantity)} × ${name}`;

// explain gives the reason for an answer that is no success. The lines give a SKU its name.
export function explain({ status, final, code, body }, lines = []) {
  const product = `“${lines.find(({ sku }) => sku === body?.sku)?.name ?? body?.sku}”`;
  switch (code) {
    case "sold_out": return `Too few units of ${product} are left. Order fewer, or untick it.`;
    case "not_on_sale": return `${product} is not on sale now. Untick it to order the rest.`;
    case "limit_exceeded": return `You would have more of ${product} than one buyer may. Unpaid orders count too.`;
    case "price_changed": return "The total has changed. Check the new one, and order again.";
    case "token_invalid": return "This checkout has ended without an order. You can order again.";
    case "too_many_tokens": return "You have started too many checkouts. Try again later.";
    case "order_cancelled": return "The order was cancelled before the payment arrived. A real shop would now return your money.";
    case "already_paid": return "The order has already been paid.";
    case "reference_used": return "This payment has already paid another order.";
    case "amount_mismatch": return "The payment was not for the order's total.";
    case "not_found": return body.sku ? `The shop has no ${product}.` : "The shop cannot find it.";
    case "unauthenticated": return "The shop did not accept your sign-in.";
    case "token_in_use": return "The shop is still working on it.";
    case "busy": return "The shop is busy.";
  }
  if (body?.field === "from_cart") return "No line of the cart is ticked any more.";
  if (final) return body.detail;
  return status ? "The shop has a problem." : "The shop does not answer.";
}
