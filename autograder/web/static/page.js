// The marking page: one answer, its rubric, and the keys.

import { $, count, element, parsePoints, points, signed, toast } from "./elements.js";
import { fillWork, showAnswers, showHistory, showKeys, showProgress } from "./panels.js";
import { Refusal, ask, changed, failing, hasUnsaved, inTurn, insist, isStuck, recovered, trouble } from "./server.js";

const PULSE_MS = 3000, TYPING_MS = 500, AHEAD_MS = 1000, SUGGESTED = 6, NAMED = 4;
const NO_MARK = { items: [], base: null, comment: "", number: 0 };

let course, question;
let paper = null; // the open answer; null when none is left
let status; // its saved mark, the rubric and everyone's progress
let showsNames = false, showsWork = false;
let trail = []; // the keys of the answers that were open before
const undoing = []; // for each change, a function that takes it back

const savedMark = () => status.mark ?? NO_MARK;
const rubric = () => status.items.filter((item) => !item.saved.removed);
const position = () => ({ question: question.name, key: paper?.key ?? "" });
const isEditable = () => paper && !status.holder;

// Moving. These, and the changes below, run `inTurn`.

async function open(to, { remember = true } = {}) {
  const next = course.questions.find((each) => each.name === to.question);
  status = await insist("open", { ...to, names: showsNames });
  if (next !== question) {
    [question, trail] = [next, []];
    history.replaceState(null, "", `#${encodeURIComponent(question.name)}`);
    $("prompt").innerHTML = question.prompt;
    $("model").innerHTML = question.model;
    $("asked").hidden = !question.prompt;
    $("guide").hidden = !question.model;
    closeEditor();
  } else if (remember && paper && paper.key !== status.paper?.key) {
    trail.push(paper.key);
  }
  paper = status.paper;
  drawPaper();
  draw();
  await drawWork();
}

async function nextUnmarked() {
  const before = paper?.key;
  const unfinished = course.questions.find(({ name }) => name !== question.name && status.progress[name][0] < status.progress[name][1]);
  await open({ ...position(), move: "unmarked" });
  if (!before && !paper && unfinished) await open({ question: unfinished.name, move: "unmarked" });
  if (before && before === paper?.key) toast("This is the last unmarked answer.");
}

function back() {
  const to = trail.length ? { key: trail.pop() } : { move: "previous" };
  return open({ ...position(), ...to }, { remember: false });
}

function turnQuestion(step) {
  const all = course.questions;
  return open({ question: all.at((all.indexOf(question) + step) % all.length).name, move: "unmarked" });
}

// Changing

/** Runs a change in its turn. The page says "Saved" only once the server has stored it. */
function change(task) {
  const settled = changed();
  return inTurn(async () => {
    try {
      await task();
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      trouble(error.message, { dismissible: true });
      await open(position()).catch(() => {});
    } finally {
      settled();
    }
  });
}

async function saveMark(edit, { undoable = true } = {}) {
  if (!isEditable()) return toast(paper ? `${status.holder} has this answer open.` : "No answer is open.");
  const { items, base, comment, number } = savedMark();
  const before = { items, base, comment }, after = { ...before, ...edit }, at = position();
  if (JSON.stringify(before) === JSON.stringify(after)) return draw();
  draw(after);
  status = await insist("mark", { ...at, ...after, seen: number });
  draw();
  if (!undoable) return;
  undoing.push(async () => {
    await open(at);
    if (status.mark?.marker !== course.marker) throw new Refusal("Someone else has changed this mark since, so it was not undone.");
    await saveMark(before, { undoable: false });
  });
}

function toggle(item) {
  const { items, base } = savedMark();
  const after = items.includes(item) ? items.filter((each) => each !== item) : [...items, item];
  // A rubric of deductions alone starts from full points.
  const all = rubric().map((each) => each.saved.points);
  const deducts = all.every((each) => each <= 0) && all.some((each) => each < 0);
  return saveMark({ items: after, base: deducts && base === null && after.length ? question.maximum : base });
}

async function saveItem(before, edit, { undoable = true } = {}) {
  const at = position(), markBefore = savedMark();
  const { item, points, text, removed, number } = { item: 0, removed: false, number: 0, ...before, ...edit };
  status = await insist("item", { ...at, item, points, text, removed, seen: number });
  const saved = status.items.find((each) => each.saved.item === status.item);
  draw();
  if (before && saved.uses) toast(`Rescored ${count(saved.uses, "student")}.`);
  if (undoable) {
    undoing.push(async () => {
      await open(at);
      const now = status.items.find((each) => each.saved.item === saved.saved.item).saved;
      if (now.marker !== course.marker) throw new Refusal("Someone else has changed this item since, so it was not undone.");
      await saveItem(now, before ? { ...before, number: now.number } : { removed: true }, { undoable: false });
    });
  }
  if (!before && isEditable() && !markBefore.items.includes(saved.saved.item)) await toggle(saved.saved.item);
}

async function undo() {
  if (!undoing.length) return toast("There is nothing to undo.");
  await undoing.pop()();
  toast("Undone.");
}

// Drawing

function drawPaper() {
  $("paper").hidden = !paper;
  $("done").hidden = Boolean(paper);
  $("reading").scrollTop = 0;
  if (!paper) return;
  const { students, state } = paper;
  $("answer").innerHTML = paper.html;
  $("comment").value ||= savedMark().comment; // in case C was pressed before this came
  const shared = students.length > 1 ? `${students.length} students gave this answer` : "";
  const named = students.slice(0, NAMED).join(", ") + (students.length > NAMED ? ` and ${students.length - NAMED} more` : "");
  $("students").textContent = showsNames ? named : shared;
  if (state !== "found") {
    const words = { blank: "Left blank. It earns 0, and needs no marker.", lost: "The answer is not in its place. The whole work is below." };
    $("answer").append(element("p", { className: "muted" }, words[state]));
  }
}

async function drawWork() {
  const isShown = paper && (showsWork || paper.state === "lost");
  $("work").hidden = true;
  if (isShown) fillWork(await insist("work", { ...position(), names: showsNames }), position());
  $("work").hidden = !isShown;
}

function draw(mark = savedMark()) {
  const [done, all] = status.progress[question.name];
  const applied = rubric().filter((item) => mark.items.includes(item.saved.item));
  const sum = applied.reduce((total, item) => total + item.saved.points, mark.base ?? 0);
  const isMarked = applied.length || mark.base !== null || paper?.state === "blank";
  $("score").textContent = isMarked ? points(Math.max(0, Math.min(sum, question.maximum))) : "–";
  $("maximum").textContent = `/ ${points(question.maximum)}`;
  $("marking").classList.toggle("locked", !isEditable());
  for (const [id, value] of [["base", mark.base ?? ""], ["comment", mark.comment]]) {
    $(id).readOnly = !isEditable();
    if (document.activeElement !== $(id)) $(id).value = value;
  }
  const byOther = isMarked && status.mark && status.mark.marker !== course.marker ? ` · marked by ${status.mark.marker}` : "";
  $("place").textContent = `Answer ${paper?.place} of ${all}${byOther}`;
  $("notice").hidden = !status.holder;
  $("notice").textContent = `${status.holder} has this answer open, so you can only read it.`;
  $("others").textContent = status.others.length ? `Also here: ${status.others.join(", ")}` : "";
  const isAllDone = Object.values(status.progress).every(([marked, total]) => marked === total);
  const [heading, advice] = $("done").children;
  heading.textContent = isAllDone ? "Everything is marked" : done < all ? "No answer is free just now" : `${question.name} is marked`;
  advice.textContent = `${isAllDone ? "S compares the markers" : "Enter goes on"}, and L lists the answers.`;
  redraw($("rubric"), rubric().map((item, index) => itemRow(item, index, applied.includes(item))));
  redraw($("questions"), course.questions.map(questionTab));
}

/** Leaves what is unchanged alone, so that a pulse takes away neither the focus nor a click. */
function redraw(parent, children) {
  if (parent.innerHTML !== children.map((each) => each.outerHTML).join("")) parent.replaceChildren(...children);
}

function itemRow({ saved, html, uses }, index, isApplied) {
  const button = element(
    "button",
    { ariaPressed: String(isApplied), value: saved.item, onclick: () => act(() => pickItem(index)) },
    element("kbd", {}, index < 9 ? String(index + 1) : index < 18 ? `⇧${index - 8}` : "·"),
    element("b", { className: saved.points < 0 ? "bad" : saved.points ? "good" : "muted" }, signed(saved.points)),
    element("span", { innerHTML: html }),
    element("small", { title: `Given to ${count(uses, "student")}` }, uses ? String(uses) : ""),
  );
  return element("li", {}, button);
}

function questionTab({ name }) {
  const [done, all] = status.progress[name];
  return element(
    "button",
    { ariaCurrent: String(name === question.name), onclick: () => move(() => open({ question: name, move: "unmarked" })) },
    `${name} `,
    element("span", { className: "muted" }, `${done}/${all}`),
    element("progress", { value: all ? done : 1, max: all || 1 }),
  );
}

// The rubric's editor

let edited = null; // the item in the editor; null for a new one
const editor = $("editor");
const isChoosing = () => $("rubric").classList.contains("choosing");

function pickItem(index) {
  if (isChoosing()) return rubric()[index] && openEditor(rubric()[index]);
  change(() => rubric()[index] && toggle(rubric()[index].saved.item));
}

function openEditor(item) {
  edited = item?.saved ?? null;
  $("rubric").classList.remove("choosing");
  $("toast").hidden = true;
  editor.hidden = false;
  editor.elements.points.value = edited?.points ?? "";
  editor.elements.text.value = edited?.text ?? "";
  editor.elements.remove.hidden = !edited;
  editor.querySelector(".muted").textContent = item ? `Given to ${count(item.uses, "student")}` : "Points, Tab, then the text";
  editor.elements.points.focus();
  editor.elements.points.select();
}

function closeEditor() {
  editor.hidden = true;
  $("rubric").classList.remove("choosing");
  $("reading").focus();
}

function submitItem(edit) {
  const before = edited;
  closeEditor();
  change(() => saveItem(before, edit));
}

editor.onsubmit = (event) => {
  event.preventDefault();
  const number = parsePoints(editor.elements.points.value || "0");
  if (Number.isNaN(number)) return toast("Give the item's points as a number, such as 1 or -0.5.");
  submitItem({ points: number, text: editor.elements.text.value });
};
editor.elements.remove.onclick = () => submitItem({ removed: true });

// Typed points and comments

$("base").onchange = () => {
  const text = $("base").value.trim(), base = text ? parsePoints(text) : null;
  if (Number.isNaN(base) || Math.abs(base) > question.maximum) {
    trouble(`“${text}” was not saved: this question has ${count(question.maximum, "point")}.`, { dismissible: true });
    $("base").value = savedMark().base ?? "";
  } else {
    change(() => saveMark({ base }));
  }
};
$("base").onkeydown = (event) => {
  if (event.key === "Enter") $("reading").focus();
};

let typing = null; // the timer for a comment that is not yet sent, and its `changed`
let suggested = [], chosen = -1, isFirstSave = true;

function sendComment() {
  if (!typing) return;
  const comment = $("comment").value.trim(), undoable = isFirstSave; // one undo takes back all that was typed
  change(() => saveMark({ comment }, { undoable }));
  clearTimeout(typing.timer);
  typing.settled();
  [typing, isFirstSave] = [null, false];
}

function onTyping() {
  typing ??= { settled: changed() };
  clearTimeout(typing.timer);
  typing.timer = setTimeout(sendComment, TYPING_MS);
  suggest(-1);
}

function suggest(choice) {
  const typed = $("comment").value.trim(), words = typed.toLowerCase().split(/\s+/);
  const fits = (text) => text !== typed && text !== savedMark().comment && words.every((word) => text.toLowerCase().includes(word));
  suggested = isEditable() ? status.comments.filter(fits).slice(0, SUGGESTED) : [];
  chosen = Math.max(-1, Math.min(choice, suggested.length - 1));
  const option = (text, index) => element("li", { role: "option", ariaSelected: String(index === chosen), onmousedown: () => reuse(text) }, text);
  $("suggestions").replaceChildren(...suggested.map(option));
  $("suggestions").hidden = !suggested.length;
}

function reuse(text) {
  $("comment").value = text;
  onTyping();
  $("reading").focus();
}

Object.assign($("comment"), {
  oninput: onTyping,
  onfocus() {
    isFirstSave = true;
    suggest(-1);
  },
  onblur() {
    sendComment();
    $("suggestions").hidden = true;
  },
  onkeydown(event) {
    if (event.key === "Enter" && !event.shiftKey && !event.isComposing) {
      chosen < 0 ? $("reading").focus() : reuse(suggested[chosen]);
    } else if (suggested.length && (event.key === "ArrowDown" || (event.key === "ArrowUp" && chosen >= 0))) {
      suggest(chosen + (event.key === "ArrowDown" ? 1 : -1));
    } else return;
    event.preventDefault();
  },
});

// Keys

const moves = []; // when each that is under way was asked for

function move(task) {
  moves.push(performance.now());
  inTurn(task).then(() => moves.shift());
}

/** While the server is away or slow, keys would pile up and land on answers that nobody has read. */
function act(action) {
  if (isStuck() || performance.now() - moves[0] > AHEAD_MS) toast("That was ignored: the page is waiting for the server.");
  else action();
}

function focusOn(id) {
  if (moves.length) $(id).value = ""; // what it holds is the last answer's
  $(id).focus();
  id === "base" ? $(id).select() : $(id).setSelectionRange(1e6, 1e6);
}

function setPressed(key, isOn) {
  document.querySelector(`[data-key="${key}"]`).ariaPressed = String(isOn);
  return isOn;
}

const ACTIONS = {
  Enter: () => move(nextUnmarked),
  n: () => move(nextUnmarked),
  ArrowLeft: () => move(back),
  ArrowRight: () => move(() => open({ ...position(), move: "next" })),
  "[": () => move(() => turnQuestion(-1)),
  "]": () => move(() => turnQuestion(1)),
  0: () => change(() => saveMark({ items: [], base: 0 })),
  f: () => change(() => saveMark({ items: [], base: question.maximum })),
  p: () => focusOn("base"),
  c: () => focusOn("comment"),
  u: () => change(undo),
  a: () => openEditor(null),
  e: () => rubric().length && $("rubric").classList.toggle("choosing") && toast("Press the number of the item to edit."),
  q: () => ($("asked").open = !$("asked").open),
  m: () => ($("guide").open = !$("guide").open),
  w: () => inTurn(async () => {
    showsWork = setPressed("w", !showsWork);
    await drawWork();
    $(showsWork ? "work" : "asked").scrollIntoView();
  }),
  i: () => inTurn(() => {
    showsNames = setPressed("i", !showsNames);
    return open(position());
  }),
  l: () => inTurn(async () => showAnswers(await insist("answers", { ...position(), names: showsNames }), (key) => move(() => open({ ...position(), key })))),
  s: () => inTurn(async () => showProgress(course.questions, status.progress, await insist("means"))),
  h: () => inTurn(async () => showHistory(await insist("history", position()))),
  "?": showKeys,
};

function onKey(event) {
  const { target, code } = event;
  let key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  if (target.closest("dialog")) return;
  if (key === "Escape") {
    if (!isStuck()) trouble("");
    return closeEditor();
  }
  const isAltGraph = event.getModifierState("AltGraph");
  if ((event.ctrlKey || event.metaKey) && key === "z") key = "u";
  else if ((event.ctrlKey || event.metaKey || event.altKey) && !isAltGraph) return;
  if (target.closest("input, textarea") || (key === "Enter" && target.closest("button, a, summary"))) return;
  const isShiftedDigit = event.shiftKey && /^Digit[1-9]$/.test(code);
  const action = /^[1-9]$/.test(key) ? () => pickItem(key - 1) : (ACTIONS[key] ?? (isShiftedDigit && (() => pickItem(Number(code.at(-1)) + 8))));
  if (!action) return;
  event.preventDefault();
  if (!event.repeat || key.startsWith("Arrow")) act(action);
}

function onClick({ target, detail }) {
  const button = target.closest("main button, nav button, summary");
  if (button && detail && !button.form) $("reading").focus(); // so that Enter still goes on
  if (button?.dataset.key) act(ACTIONS[button.dataset.key]);
}

/** Keeps this marker's hold on the answer, and shows what the others have done. */
async function pulse() {
  try {
    status = await ask("pulse", position());
    recovered();
    draw();
  } catch (error) {
    failing(error);
  }
  setTimeout(() => inTurn(pulse), PULSE_MS);
}

inTurn(async () => {
  course = await insist("start");
  document.title = `Marking ${course.title}`;
  $("title").textContent = course.title;
  $("marker").textContent = course.marker;
  $("reading").tabIndex = -1;
  const named = course.questions.find(({ name }) => `#${encodeURIComponent(name)}` === location.hash);
  await open({ question: (named ?? course.questions[0]).name, move: "unmarked" });
  document.querySelector("main").hidden = false;
  trouble("");
  $("reading").focus();
  addEventListener("keydown", onKey);
  addEventListener("click", onClick);
  addEventListener("beforeunload", (event) => hasUnsaved() && event.preventDefault());
  addEventListener("pagehide", () => ask("pulse", { question: question.name }, { keepalive: true }).catch(() => {}));
  setTimeout(() => inTurn(pulse), PULSE_MS);
});
