// Builds elements. Strings become text: only HTML that the server has cleaned goes to innerHTML.

export const $ = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** A cell is text, an element, or a whole `td`. */
export function table(titles, rows) {
  const cell = (tag, content) => (content.tagName === "TD" ? content : element(tag, {}, content));
  const row = (tag, cells) => element("tr", {}, ...cells.map((each) => cell(tag, each)));
  return element("table", {}, ...(titles.length ? [row("th", titles)] : []), ...rows.map((cells) => row("td", cells)));
}

export const points = (number) => String(Number(number.toFixed(4))).replace("-", "−");
export const signed = (number) => (number > 0 ? "+" : "") + points(number);
export const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

/** NaN unless it is a number, with either decimal mark. */
export const parsePoints = (text) => (/^\s*[-+−]?(\d+[.,]?\d*|[.,]\d+)\s*$/.test(text) ? Number(text.replace(",", ".").replace("−", "-")) : NaN);

let toastTimer;
export function toast(text) {
  Object.assign($("toast"), { textContent: text, hidden: false });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => ($("toast").hidden = true), 3000);
}
