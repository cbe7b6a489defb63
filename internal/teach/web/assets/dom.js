// Building and replacing elements. Text only ever becomes a text node, so it cannot become markup.

export const byID = (id) => document.getElementById(id);

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

// h("p.note", {title: "…"}, "text", child) makes an element. An attribute that is false or missing is left out,
// a function is a listener, and a name that starts with -- is a CSS variable.
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.replace(/^on/, ""), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  element.append(...present(children));
  return element;
}

// fill replaces an element's children. The keyboard's focus moves to the new element with the same data-key,
// or else stays on the parent, so that it never falls back to the top of the page.
export function fill(parent, ...children) {
  const focused = parent.contains(document.activeElement) && document.activeElement;
  parent.replaceChildren(...present(children));
  if (!focused) return;
  const heir = [...parent.querySelectorAll("[data-key]")].find(({ dataset }) => dataset.key === focused.dataset.key);
  if (!heir) parent.tabIndex = -1;
  (heir ?? parent).focus({ preventScroll: true });
}

// A button that is off keeps the focus, which a disabled one would drop.
export function button(label, act, { key = label, kind = "", off = false, ...attributes } = {}) {
  const onclick = () => off || act();
  return h(`button.${kind}`, { type: "button", "data-key": key, "aria-disabled": off && "true", onclick, ...attributes }, label);
}

export const badge = (kind, text) => h(`span.badge.${kind}`, text);

// prose sets what stands between backticks as code.
export const prose = (text) => text.split("`").map((part, i) => (i % 2 ? h("code", part) : part));

export const count = (number) => Math.round(number).toLocaleString("en");

export const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

export function copyButton(label, text, attributes) {
  const element = button(label, async () => {
    await navigator.clipboard.writeText(text());
    element.textContent = "Copied";
    setTimeout(() => (element.textContent = label), 1500);
  }, { kind: "quiet", ...attributes });
  return element;
}
