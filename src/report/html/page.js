"use strict";
// Filters, keys and the theme. It reads the page and toggles attributes; it never writes markup.
const one = (selector) => document.querySelector(selector);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const cards = all(".finding").map((node) => ({ node, text: node.textContent.toLowerCase() }));
const [search, severity, check, skill] = ["#search", "#severity", "#check", "#skill"].map(one);

function filter() {
  const words = search.value.toLowerCase().split(/\s+/);
  for (const { node, text } of cards) {
    node.hidden = !(
      words.every((word) => text.includes(word)) &&
      ["", node.dataset.severity].includes(severity.value) &&
      ["", node.dataset.check].includes(check.value) &&
      ["", ...node.dataset.skills.split(" ")].includes(skill.value)
    );
  }
  for (const topic of all(".topic")) {
    const left = all(".finding:not([hidden])", topic).length;
    topic.hidden = left === 0;
    topic.querySelector(".count").textContent = left;
  }
  const shown = all(".finding:not([hidden])").length;
  one("#shown").textContent = `${shown} of ${cards.length}`;
  one("#nothing").hidden = shown > 0;
  labelFold();
}

function clear() {
  for (const control of [search, severity, check, skill]) control.value = "";
  filter();
}

const folded = () => all(".finding:not([hidden], [open])");

function labelFold() {
  one("#fold").textContent = folded().length ? "Unfold all" : "Fold all";
}

function unfold(open) {
  for (const node of all(".finding:not([hidden])")) node.open = open;
  labelFold();
}

function showSkill(index) {
  clear();
  skill.value = index;
  filter();
  unfold(true);
  one("#findings").scrollIntoView();
  skill.focus({ preventScroll: true });
}

function showFinding(hash) {
  const node = document.getElementById(hash.slice(1));
  if (!node?.matches(".finding")) return;
  if (node.hidden) clear();
  node.open = true;
  node.scrollIntoView();
  node.querySelector("summary").focus({ preventScroll: true });
}

// One stop for Tab, and the arrow keys inside it: 300 skills must not cost 300 presses.
function rove(items, onPoint) {
  items.forEach((item, index) => {
    item.tabIndex = index === 0 ? 0 : -1;
    item.addEventListener("keydown", (event) => {
      const steps = { ArrowLeft: index - 1, ArrowUp: index - 1, ArrowRight: index + 1, ArrowDown: index + 1 };
      const next = items[{ ...steps, Home: 0, End: items.length - 1 }[event.key]];
      if (!next) return;
      event.preventDefault();
      [item.tabIndex, next.tabIndex] = [-1, 0];
      next.focus();
    });
    for (const name of ["focus", "mouseenter"]) item.addEventListener(name, () => onPoint(item, true));
    for (const name of ["blur", "mouseleave"]) item.addEventListener(name, () => onPoint(item, false));
  });
}

rove(all("#skills button"), (item, isOn) => {
  if (isOn && one("#pointed")) one("#pointed").textContent = item.title;
});
for (const groups of all(".groups")) {
  rove(all("[data-skill]", groups), (item, isOn) => {
    for (const arc of all("[data-ends]", item.parentNode)) {
      arc.classList.toggle("dim", isOn && !arc.dataset.ends.split(" ").includes(item.dataset.skill));
    }
  });
}

one("#theme").hidden = false;
one("#theme").addEventListener("click", () => {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
});

if (cards.length) {
  one("#filters").hidden = false;
  one("#filters").addEventListener("input", filter);
  one("#clear").addEventListener("click", clear);
  one("#fold").addEventListener("click", () => unfold(folded().length > 0));
  for (const { node } of cards) node.querySelector("summary").addEventListener("click", () => setTimeout(labelFold));
  document.addEventListener("click", ({ target }) => {
    const arc = target.closest("[data-ends]");
    if (arc) showFinding(arc.getAttribute("href"));
  });
  for (const item of all("[data-skill]")) {
    item.addEventListener("click", (event) => {
      event.preventDefault();
      showSkill(item.dataset.skill);
    });
  }
  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape") clear();
    if (event.key === "/" && event.target !== search && !event.ctrlKey && !event.metaKey) {
      event.preventDefault();
      search.focus();
    }
  });
  addEventListener("hashchange", () => showFinding(location.hash));
  filter();
  showFinding(location.hash);
}
