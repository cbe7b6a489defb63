// Requests to the demo, and the banner for those that fail.
import { button, byID, fill, h, prose } from "./dom.js";

const dismissTrouble = () => fill(byID("trouble"));

// Whatever fails and is not handled on the spot is shown, so that no button seems to do nothing.
addEventListener("unhandledrejection", ({ reason }) => {
  fill(byID("trouble"), h("p", prose(reason.message)), button("Dismiss", dismissTrouble, { kind: "quiet" }));
});

export async function reach(path, options) {
  try {
    const response = await fetch(path, options);
    if (response.ok) dismissTrouble();
    return response;
  } catch (error) {
    throw error.name === "AbortError" ? error : new Error("The demo does not answer. Is `lockstock demo` still running?");
  }
}

// post calls one of the pages' own endpoints, and throws the detail of a refusal.
export async function post(endpoint, question, signal) {
  const response = await reach(`/demo/${endpoint}`, { method: "POST", body: JSON.stringify(question), signal });
  if (!response.ok) throw new Error((await response.json()).detail);
  return response;
}

export const ask = async (endpoint, question = {}) => (await post(endpoint, question)).json();
