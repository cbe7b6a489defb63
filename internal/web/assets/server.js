// Requests to the demo.

export async function reach(path, options) {
  try {
    return await fetch(path, options);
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
