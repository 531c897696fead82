"use strict";
const FIRST_ROWS = 100;
const $ = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];
const fold = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const number = (text) => (text == null ? null : Number(text));
const collator = new Intl.Collator(undefined, { numeric: true });
const assignments = all(".tabs a").map((tab) => tab.dataset.name);

const students = JSON.parse($("#table").textContent).map(([id, name, page, ids, cells, total]) => ({
  page,
  cells,
  values: [id, name || null, ...cells.map((cell) => number(cell?.[0])), number(total)],
  words: fold([id, name, ids, ...cells.map((cell) => cell?.[1])].join(" ")),
}));
const view = { tab: null, group: students, column: 0, direction: 1, limit: FIRST_ROWS };

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function row({ page, cells, values }) {
  const link = (assignment, ...children) => {
    const href = ["staff", assignment, `${page}.html`].map(encodeURIComponent).join("/");
    return element("a", { href }, ...children);
  };
  const scores = cells.map((cell, column) => {
    if (!cell) return "";
    const flag = cell[1] && element("i", { className: "tag warn" }, cell[1]);
    return link(assignments[column], flag, " ", values[column + 2] ?? "");
  });
  const [id, name] = values;
  const total = values.at(-1) === null ? "" : `${values.at(-1).toFixed(1)}%`;
  return element(
    "tr",
    {},
    element("td", {}, cells[assignments.indexOf(view.tab)] ? link(view.tab, id) : id),
    element("td", {}, name ?? ""),
    ...[...scores, total].map((score) => element("td", { className: "number" }, score)),
  );
}

function compare(first, second) {
  const [a, b] = [first.values[view.column], second.values[view.column]];
  if (a === null || b === null) return (a === null) - (b === null); // blanks stay last
  return view.direction * (typeof a === "number" ? a - b : collator.compare(a, b));
}

function show(changes) {
  Object.assign(view, { limit: FIRST_ROWS }, changes);
  const wanted = fold($("input").value).split(/\s+/);
  const found = view.group.filter(({ words }) => wanted.every((word) => words.includes(word)));
  const shown = found.sort(compare).slice(0, view.limit);
  $("tbody").replaceChildren(...shown.map(row));
  $("#shown").textContent = `Showing ${shown.length} of ${found.length}.`;
  $("#more").hidden = shown.length === found.length;
  $("#group").hidden = view.group === students;
  const order = view.direction > 0 ? "ascending" : "descending";
  all("thead th").forEach((th, column) => (th.ariaSort = column === view.column ? order : null));
}

function openTab() {
  const named = all(".tabs a").find((tab) => tab.hash === location.hash)?.dataset.name;
  const tab = named ?? (location.hash && view.tab ? view.tab : $(".tabs").dataset.opened);
  for (const link of all(".tabs a")) link.ariaCurrent = link.dataset.name === tab ? "page" : null;
  for (const article of all("article")) article.hidden = article.dataset.name !== tab;
  show({ tab });
}

all("thead button").forEach((button, column) => {
  button.onclick = () => show({ column, direction: column === view.column ? -view.direction : 1 });
});
for (const button of all("[data-rows]")) {
  button.onclick = () => {
    $("input").value = "";
    $("#group").textContent = `${button.dataset.label} ✕`;
    show({ group: button.dataset.rows.split(",").map((place) => students[place]) });
    $("#group").closest("section").scrollIntoView();
  };
}
$("input").oninput = () => show();
$("#group").onclick = () => show({ group: students });
$("#more").onclick = onbeforeprint = () => show({ limit: Infinity });
onhashchange = openTab;
openTab();
