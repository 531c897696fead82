// Talks to the server. Tasks run one at a time, in order, so keys can be pressed ahead of it.

import { $, element } from "./elements.js";

const RETRY_MS = 1500, PATIENCE_MS = 8000;
let last = Promise.resolve();
let unsaved = 0, isFailing = false;

/** The server understood, and said no. Asking again would not help. */
export class Refusal extends Error {}

export async function ask(route, body = {}, options = {}) {
  const response = await fetch(route, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(PATIENCE_MS),
    ...options,
  });
  if (response.ok) return response.json();
  throw new (response.status < 500 ? Refusal : Error)(await response.text());
}

/** Asks until the server answers, and meanwhile says so. */
export async function insist(route, body) {
  for (;;) {
    try {
      const answer = await ask(route, body);
      recovered();
      return answer;
    } catch (error) {
      if (error instanceof Refusal) throw error;
      failing(error);
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}

export function failing(error) {
  const cause = error.name === "Error" ? error.message : "The server does not answer. Is “autograder mark” running?";
  const advice = error instanceof Refusal ? "" : "Keep this page open: it keeps trying.";
  isFailing = true;
  trouble(`${unsaved ? "Not saved. " : ""}${cause} ${advice}`);
}

export function recovered() {
  if (isFailing) {
    isFailing = false;
    trouble("");
  }
}

export function trouble(text, { dismissible = false } = {}) {
  const dismiss = element("button", { onclick: () => trouble("") }, "Dismiss (Esc)");
  $("trouble").replaceChildren(text, dismissible ? dismiss : "");
  $("trouble").hidden = !text;
  showSaved();
}

export const isStuck = () => isFailing;

export function inTurn(task) {
  last = last.then(task).catch((error) => trouble(error.message, { dismissible: true }));
  return last;
}

/** Counts a change as unsaved until the function that this returns is called. */
export function changed() {
  unsaved += 1;
  showSaved();
  return () => {
    unsaved -= 1;
    showSaved();
  };
}

export const hasUnsaved = () => unsaved > 0;

function showSaved() {
  const isBad = !$("trouble").hidden;
  const [text, tone] = isBad ? [unsaved || !isFailing ? "Not saved" : "Offline", "bad"] : unsaved ? ["Saving…", "muted"] : ["✓ Saved", "good"];
  Object.assign($("saved"), { textContent: text, className: tone });
}
