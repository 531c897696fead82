"use strict";
const FIRST_ROWS = 100;
const TERM = "all.students"; // the tab that is no assignment's
const ON_EVERY_TAB = ["name", "id", "score"]; // the keys of columns
const $ = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];
const collator = new Intl.Collator(undefined, { numeric: true });

// Search: a name is found as anyone would type it on a plain keyboard.

// These are letters of their own to Unicode, and so have no accent to take off.
const PLAIN = { ł: "l", ø: "o", ı: "i", đ: "d", ð: "d", ħ: "h", ŧ: "t", ŋ: "n", ə: "e", þ: "th", ß: "ss", æ: "ae", œ: "oe" };
const SPELT_OUT = { ä: "ae", ö: "oe", ü: "ue", ø: "oe", å: "aa", đ: "dj" };
const respell = (text, letters) => text.replace(/[^\0-~]/g, (letter) => letters[letter] ?? letter);
const unaccented = (text) => text.normalize("NFKD").replace(/[\p{M}\p{Cf}'`‘’ʻʼ]/gu, "");
const fold = (text) => respell(unaccented(text.replaceAll("´", "")).toLowerCase(), PLAIN);
const wordsOf = (text) => text.split(/[\s,\p{Pd}]+/u).filter(Boolean);
const spellings = (text) => `${fold(text)} ${fold(respell(text.normalize().toLowerCase(), SPELT_OUT))}`;

// The table. A column has a key, a title, and a student's value and cell.

const data = JSON.parse($("#table").textContent);
const students = data.students.map(([id, label, page, aliases, total], row) => ({ id, label, page, aliases, total, row }));
const FLAGS = new Set(data.assignments.flatMap(({ entries }) => entries.flatMap((entry) => entry?.[1] ?? [])));
const STATUS_WORDS = new Set([...FLAGS].flatMap(wordsOf));

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function entryOf(student, assignment) {
  const [score = null, flags = [], questions = []] = assignment.entries[student.row] ?? [];
  return { score, flags, questions };
}

function link(student, assignment, anchor, ...children) {
  if (!assignment?.entries[student.row]) return element("span", {}, ...children);
  const page = ["staff", assignment.name, `${student.page}.html`].map(encodeURIComponent).join("/");
  return element("a", { href: page + (anchor && `#${encodeURIComponent(anchor)}`) }, ...children);
}

function scoreColumn(assignment, key, title) {
  const value = (student) => entryOf(student, assignment).score;
  const cell = (student) => {
    const { score, flags } = entryOf(student, assignment);
    const tags = flags.map((flag) => element("i", { className: flag === "dropped" ? "tag" : "tag warn" }, flag));
    const number = element(flags.includes("dropped") ? "s" : "span", {}, score ?? "");
    return link(student, assignment, "", ...tags.flatMap((tag) => [tag, " "]), number);
  };
  return { key, title, note: `of ${assignment.maximum}`, value, cell };
}

function questionColumn(assignment, [title, anchor, maximum, ruling], place) {
  const value = (student) => entryOf(student, assignment).questions[place] ?? null;
  const isExcused = (student) => entryOf(student, assignment).flags.includes("excused");
  const lost = (student) => value(student) !== null && value(student) < maximum && !isExcused(student);
  const cell = (student) =>
    lost(student) ? link(student, assignment, anchor, element("b", { className: "lost" }, value(student))) : (value(student) ?? "");
  return { key: `question.${title}`, title, note: ruling || `of ${maximum}`, value, cell, lost };
}

function columnsOf(assignment) {
  const latest = (student) => data.assignments.findLast(({ entries }) => entries[student.row]);
  const name = (student) => link(student, assignment ?? latest(student), "", student.label);
  const who = [
    { key: "name", title: "Name", value: ({ label }) => label, cell: name, isText: true },
    { key: "id", title: "Id", value: ({ id }) => id, cell: ({ id }) => id, isText: true },
  ];
  if (assignment) {
    const questions = assignment.questions.map((question, place) => questionColumn(assignment, question, place));
    return [...who, scoreColumn(assignment, "score", "Score"), ...questions];
  }
  const percent = ({ total }) => (total === null ? "" : `${total.toFixed(2)}%`); // as the gradebook rounded it
  return [
    ...who,
    { key: "score", title: "Total", value: ({ total }) => total, cell: percent },
    ...data.assignments.map((each) => scoreColumn(each, `assignment.${each.name}`, each.name)),
  ];
}

// The view lives in the address, as #TAB?search=...&sort=..., so that Back and reload keep it.

let view, assignment, columns;
const groups = () => all("article:not([hidden]) [data-group]");

function address({ tab, ...options }) {
  const query = new URLSearchParams(Object.entries(options).filter(([, value]) => value)).toString();
  return `#${encodeURIComponent(tab)}${query && `?${query}`}`;
}

function openAddress() {
  const [path, query] = location.hash.split(/\?(.*)/);
  const tabs = all(".tabs a").map((tab) => tab.dataset.name);
  const tab = tabs.find((name) => `#${encodeURIComponent(name)}` === path) ?? ($(".tabs").dataset.opened || TERM);
  view = { ...Object.fromEntries(new URLSearchParams(query)), tab };
  assignment = data.assignments.find(({ name }) => name === tab);
  columns = columnsOf(assignment);
  for (const link of all(".tabs a")) link.ariaCurrent = link.dataset.name === tab ? "page" : null;
  for (const article of all("article")) article.hidden = article.dataset.name !== tab;
  $("#title").textContent = assignment ? `Students on ${tab}` : "Students over the term";
  $("input").value = view.search ?? "";
  const questions = columns.filter(({ lost }) => lost);
  const option = ({ title, lost }) => new Option(`Lost points on ${title} (${students.filter(lost).length})`, title);
  $("select").replaceChildren(new Option("Everyone", ""), ...questions.map(option));
  $("select").hidden = !assignment;
  $("thead tr").replaceChildren(...columns.map(heading));
  show();
  revealSorted();
}

function heading({ key, title, note = "", isText }) {
  const words = title.split(/(?<=_)/).flatMap((word) => [element("wbr", {}), word]);
  const onclick = () => change({ sort: key, descending: key === sorted().key && !view.descending ? "1" : "" });
  const button = element("button", { onclick }, ...words);
  return element("th", { scope: "col", className: isText ? "" : "number" }, button, element("small", {}, note));
}

function change(options) {
  view = { ...view, all: "", ...options };
  show();
  if (options.lost) revealSorted();
  history.replaceState(null, "", address(view));
}

function revealSorted() {
  const { offsetLeft, offsetWidth } = $("[aria-sort]");
  $(".scroll").scrollLeft = sorted().isText ? 0 : offsetLeft + offsetWidth - $(".scroll").clientWidth;
}

const sorted = () => columns.find(({ key }) => key === view.sort) ?? columns[1];

// Any part of a name will do, but a status goes by whole words: "late" is not Slater, nor "ed" dropped.
function matches(student, words) {
  student.names ??= spellings([student.id, student.label, student.aliases].join(" "));
  const flags = (assignment ? [assignment] : data.assignments).flatMap((each) => entryOf(student, each).flags);
  const own = wordsOf([student.names, ...flags].join(" "));
  return words.every((word) => (STATUS_WORDS.has(word) ? own.includes(word) : student.names.includes(word)));
}

function inOrder(found) {
  const { value, isText } = sorted();
  const compare = ([a], [b]) => {
    if (a === null || b === null) return (a === null) - (b === null); // blanks stay last
    return (view.descending ? -1 : 1) * (isText ? collator.compare(a, b) : a - b);
  };
  return found.map((student) => [value(student), student]).sort(compare).map(([, student]) => student);
}

function row(student) {
  const cells = columns.map(({ cell, isText }) => element("td", { className: isText ? "" : "number" }, cell(student)));
  return element("tr", {}, ...cells);
}

function show() {
  const group = groups().find((button) => button.dataset.group === view.group);
  const question = columns.find(({ title, lost }) => lost && title === view.lost);
  const words = wordsOf(fold(view.search ?? ""));
  const found = (group ? group.dataset.rows.split(",").map((row) => students[row]) : students)
    .filter((student) => !assignment || assignment.entries[student.row])
    .filter((student) => !question || question.lost(student))
    .filter((student) => !words.length || matches(student, words));
  const shown = inOrder(found).slice(0, view.all ? Infinity : FIRST_ROWS);
  $("tbody").replaceChildren(...shown.map(row));
  const who = question ? ` who lost points on ${question.title}` : "";
  $("#shown").textContent = `Showing ${shown.length} of ${found.length}${who}.`;
  $("#more").hidden = shown.length === found.length;
  $("select").value = question?.title ?? "";
  $("#group").hidden = !group;
  $("#group").textContent = `${group?.dataset.label} ✕`;
  const order = view.descending ? "descending" : "ascending";
  all("thead th").forEach((th, place) => (th.ariaSort = columns[place] === sorted() ? order : null));
  // A search and a sort by name or score go along to another tab. The rest means nothing there.
  const sort = ON_EVERY_TAB.includes(sorted().key) ? { sort: view.sort, descending: view.descending } : {};
  for (const tab of all(".tabs a")) tab.hash = address({ tab: tab.dataset.name, search: view.search, ...sort });
}

function jump() {
  $("#students").scrollIntoView();
  $("#title").focus({ preventScroll: true });
}

function list(options) {
  $("input").value = "";
  change({ search: "", group: "", lost: "", ...options });
  jump();
}

const lostOn = (title) => ({ lost: title, sort: `question.${title}`, descending: "" });
for (const button of all("[data-group]")) button.onclick = () => list({ group: button.dataset.group });
for (const button of all("[data-lost]")) button.onclick = () => list(lostOn(button.dataset.lost));
$(".jump").onclick = jump;
$("input").oninput = () => change({ search: $("input").value });
$("select").onchange = ({ target }) => change(target.value ? lostOn(target.value) : { lost: "" });
$("#group").onclick = () => {
  change({ group: "" });
  $("#title").focus();
};
$("#more").onclick = () => {
  change({ all: "1" });
  all("tbody tr")[FIRST_ROWS].querySelector("a").focus();
};
onbeforeprint = () => change({ all: "1" });
// The headings can stay at the top of the window only while the table need not scroll sideways.
const fit = new ResizeObserver(() => $(".scroll").classList.toggle("fits", $("table").offsetWidth <= $(".scroll").clientWidth));
all(".scroll, table").forEach((each) => fit.observe(each));
onhashchange = openAddress;
openAddress();
