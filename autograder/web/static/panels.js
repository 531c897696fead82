// What is a key away: the whole work, all answers, progress, history and the keys.

import { $, count, element, points, signed, table } from "./elements.js";

const LISTED = 200;
const KEYS = [
  ["1 … 9", "Apply a rubric item, or take it off. With Shift, items 10 to 18"],
  ["0  F  P", "No points, full points, or type points. Rubric items add to them"],
  ["Enter", "The next unmarked answer. N does the same"],
  ["←  →", "The answer that you saw before; the next one, marked or not"],
  ["[  ]", "The previous or the next question"],
  ["C", "Comment. ↓ picks an earlier one, Enter ends, Shift+Enter starts a line"],
  ["A", "Add a rubric item, and apply it"],
  ["E", "Then its number: edit or remove an item, for everyone who has it"],
  ["U", "Undo. Ctrl+Z does the same"],
  ["W", "The student's whole work and automatic results"],
  ["Q  M", "Fold the question, or the model answer"],
  ["↑  ↓", "Scroll"],
  ["L  S  H", "All answers; progress and each marker's mean; every change"],
  ["I", "Show or hide names"],
];

function show(title, ...content) {
  const [heading, body] = $("panel").children;
  heading.firstChild.textContent = title;
  heading.lastChild.onclick = () => $("panel").close();
  body.replaceChildren(...content);
  body.tabIndex = -1;
  $("panel").showModal();
  (body.querySelector("input") ?? body).focus();
}

const muted = (text, tag = "span") => element(tag, { className: "muted" }, text);
const short = (text) => element("td", { className: "short" }, text);

export function showKeys() {
  const keys = (text) => element("span", {}, ...text.split("  ").flatMap((key) => [element("kbd", {}, key), " "]));
  show("Keys", table([], KEYS.map(([text, effect]) => [keys(text), effect])));
}

export function showProgress(questions, progress, means) {
  const sections = questions.flatMap(({ name, maximum }) => {
    const [done, all] = progress[name];
    const markers = Object.entries(means[name]).sort();
    const marked = markers.reduce((sum, [, [number]]) => sum + number, 0);
    const overall = markers.reduce((sum, [, [number, mean]]) => sum + number * mean, 0) / marked;
    const rows = markers.map(([marker, [number, mean]]) => {
      const gap = Number((mean - overall).toFixed(2));
      return [marker, String(number), mean.toFixed(2), element("span", { className: number >= 5 && Math.abs(gap) > 0.15 * maximum ? "bad" : "muted" }, signed(gap))];
    });
    return [
      element("h3", {}, `${name} `, muted(`${done} of ${all} marked${marked ? `, mean ${overall.toFixed(2)} of ${points(maximum)}` : ""}`)),
      element("progress", { value: done, max: all || 1 }),
      rows.length ? table(["Marker", "Answers", "Mean", "Against everyone"], rows) : "",
    ];
  });
  show("Progress", ...sections, muted("Each marker gets runs of similar answers, so a gap is a reason to compare a few marks, and no proof of drift.", "p"));
}

export function showAnswers(answers, open) {
  const list = element("div");
  const rows = answers.map((each, index) => {
    const who = each.students[0] ? each.students.join(", ") : "";
    const score = each.points === null ? "unmarked" : points(each.points);
    return { ...each, place: index + 1, who, score, words: `${who} ${each.text} ${each.marker} ${score}`.toLowerCase() };
  });
  const pick = (key) => {
    $("panel").close();
    open(key);
  };
  const fitting = () => rows.filter((row) => search.value.toLowerCase().split(" ").every((word) => row.words.includes(word)));
  const fill = () => {
    const found = fitting();
    const cells = found.slice(0, LISTED).map((row) => [
      String(row.place),
      element("td", { className: "text" }, element("button", { onclick: () => pick(row.key) }, row.text)),
      element("td", { className: "who", title: row.who }, row.who || String(row.students.length)),
      row.points === null ? muted(row.score) : row.score,
      short(row.marker),
    ]);
    const more = found.length > LISTED ? muted(`Search to see the other ${found.length - LISTED}.`, "p") : "";
    list.replaceChildren(table(["", "Answer", "Students", "Points", "Marker"], cells), more);
  };
  const search = element("input", {
    placeholder: "Search the text, the marker or, with names shown, the student",
    ariaLabel: "Search",
    oninput: fill,
    onkeydown: (event) => {
      if (event.key !== "Enter" || !fitting().length) return;
      event.preventDefault();
      pick(fitting()[0].key);
    },
  });
  fill();
  show("All answers", search, list);
}

export function showHistory({ marks, items }) {
  const when = (record) => new Date(record.made_at).toLocaleString([], { dateStyle: "medium", timeStyle: "medium" });
  const textOf = (number, mark) => items.findLast((each) => each.item === number && each.made_at <= mark.made_at)?.text;
  const describe = (mark) =>
    [mark.base !== null && count(mark.base, "point"), ...mark.items.map((each) => textOf(each, mark)), mark.comment && `“${mark.comment}”`]
      .filter(Boolean).join("; ") || "Cleared";
  const list = (records, words) =>
    records.length
      ? table([], records.toReversed().map((each) => [muted(when(each)), short(each.marker + (each.by_sheet ? ", by sheet" : "")), words(each)]))
      : muted("Nothing yet.");
  show(
    "History",
    element("h3", {}, "This answer"),
    list(marks, describe),
    element("h3", {}, "The rubric"),
    list(items, (item) => `${item.removed ? "Removed: " : ""}${signed(item.points)} ${item.text}`),
  );
}

export function fillWork({ results, files }, position) {
  const scores = results.map((each) => [
    element("code", {}, each.name),
    short(element("b", { className: each.score < each.maximum ? "bad" : "good" }, `${points(each.score)} / ${points(each.maximum)}`)),
    each.reason,
  ]);
  const sections = files.flatMap((file, number) => [
    element("h2", {}, file.name, element("a", { href: `file/${number}?${new URLSearchParams(position)}`, download: "" }, "Download")),
    element("div", { className: "prose", innerHTML: file.html }),
  ]);
  $("work").replaceChildren(...(scores.length ? [element("h2", {}, "Automatic results"), table([], scores)] : []), ...sections);
}
