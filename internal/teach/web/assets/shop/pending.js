// The order request whose final answer has not come. It outlives the page, and a buyer's tabs share it as they share the cart.

const keyOf = (buyer) => `pending order of ${buyer}`;

export const pendingOrder = (buyer) => JSON.parse(localStorage.getItem(keyOf(buyer)));

export const keepPending = (buyer, body) => localStorage.setItem(keyOf(buyer), JSON.stringify(body));

export function forgetPending(buyer, { token }) {
  if (pendingOrder(buyer)?.token === token) localStorage.removeItem(keyOf(buyer)); // another tab may have begun the next one
}
