"use strict";
// Draws the report from its data. Text only ever enters the page as text nodes,
// and long lists are drawn a batch at a time, as they scroll into view.
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const signs = { added: "+", removed: "−", modified: "~", failed: "✕", fixed: "✓" };
let selected = null;

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

const nearView = new IntersectionObserver((seen) => seen.forEach((s) => s.isIntersecting && s.target.click()));

// inBatches appends items to parent, and puts a button for the rest in holder.
function inBatches(parent, items, size, draw, holder = parent, from = 0) {
  parent.append(...items.slice(from, from + size).map(draw));
  const left = items.length - from - size;
  if (left <= 0) return;
  const more = element("button", "more", `Show more (${left} left)`);
  more.addEventListener("click", () => {
    nearView.unobserve(more);
    more.remove();
    inBatches(parent, items, size, draw, holder, from + size);
  }, { once: true });
  holder.append(more);
  if (holder === parent) nearView.observe(more);
}

// folded makes a details element whose content is drawn when it first opens.
function folded(className, summary, open, fill) {
  const details = element("details", className, element("summary", "", ...summary));
  details.open = open;
  if (open) fill(details);
  else details.addEventListener("toggle", () => fill(details), { once: true });
  return details;
}

// members lists a few names, and the rest on request.
function members(lead, names) {
  const few = 4, list = element("p", "members muted", lead + names.join(", "));
  if (names.length > few + 1) {
    const rest = element("button", "rest", `and ${names.length - few} more`);
    rest.addEventListener("click", () => list.replaceChildren(lead + names.join(", ")));
    list.replaceChildren(`${lead}${names.slice(0, few).join(", ")} `, rest);
  }
  return list;
}

// cell marks the part of a line that differs from its counterpart.
function cell(className, line, other) {
  if (line === undefined) return element("td", "blank");
  if (other === undefined) return element("td", className, line);
  const limit = Math.min(line.length, other.length);
  let start = 0, end = 0;
  while (start < limit && line[start] === other[start]) start++;
  while (start > 0 && /[\w\ud800-\udbff]/.test(line[start - 1])) start--;
  while (end < limit - start && line.at(-1 - end) === other.at(-1 - end)) end++;
  while (end > 0 && /[\w\udc00-\udfff]/.test(line.at(-end))) end--;
  const stop = line.length - end;
  return element("td", className, line.slice(0, start), element("mark", "", line.slice(start, stop)), line.slice(stop));
}

// rows turns a unified diff into functions that each draw one row's cells.
function rows(text, split) {
  const all = [], lines = text.split("\n").slice(0, -1);
  for (let i = 0; i < lines.length;) {
    const line = lines[i];
    if (line[0] === "@") {
      const header = () => Object.assign(element("td", "field", line.replace(/^@@ .*? @@ ?/, "")), { colSpan: split ? 2 : 1 });
      if (!line.endsWith("@@")) all.push(() => [header()]);
      i++;
    } else if (line[0] === " ") {
      all.push(() => Array.from({ length: split ? 2 : 1 }, () => element("td", "", line.slice(1))));
      i++;
    } else {
      const before = [], after = [];
      while (lines[i]?.[0] === "-") before.push(lines[i++].slice(1));
      while (lines[i]?.[0] === "+") after.push(lines[i++].slice(1));
      const removed = (n) => cell("remove", before[n], after[n]), added = (n) => cell("add", after[n], before[n]);
      if (split) {
        for (let n = 0; n < Math.max(before.length, after.length); n++) all.push(() => [removed(n), added(n)]);
      } else {
        before.forEach((_, n) => all.push(() => [removed(n)]));
        after.forEach((_, n) => all.push(() => [added(n)]));
      }
    }
  }
  return all;
}

function drawGroup({ entries, likeness }) {
  const [first] = entries, text = data.texts[first.text];
  const open = first.kind !== "CustomResourceDefinition" && (!first.kind || data.apps[first.app].change !== "removed");
  return folded("resource", [first.title, element("span", "muted", first.caption)], open, (details) => {
    const skipped = entries.every((e) => e.kind === first.kind) ? first.kind.length + 1 : 0;
    const others = [...new Set(entries.map((e) => e.title))].slice(1).map((title) => title.slice(skipped));
    if (others.length) details.append(members(`${likeness} `, others));
    if (!first.kind) return details.append(element("pre", "", text));
    const table = details.appendChild(element("table")), whole = /^@@ (-0,0 |\S+ \+0,0 )/.test(text);
    inBatches(table, rows(text, byId("split").checked && !whole), 300, (cells) => element("tr", "", ...cells()), details);
  });
}

function drawSection({ groups, contents }) {
  const apps = [...new Set(groups.flatMap((g) => g.entries.map((e) => data.apps[e.app])))];
  const name = apps.length === 1 ? apps[0].label : `${apps.length} Applications`;
  const summary = [element("span", apps[0].change, apps[0].change), ` ${name} `, element("span", "muted", contents)];
  return folded("section", summary, true, (details) => {
    if (apps.length > 1) details.append(members("", apps.map((a) => a.label)));
    inBatches(details, groups, 20, drawGroup);
  });
}

// drawTree nests the Applications under their environments, and their parents or sets.
function drawTree(shown) {
  const root = element("ul"), nodes = new Map();
  const node = (key, parent, title) => {
    if (!nodes.has(key)) {
      const item = element("li", "", element("span", "folder", title), element("ul"));
      nodes.set(key, item);
      parent().append(item);
    }
    return nodes.get(key);
  };
  const button = (index, ...content) => {
    const made = element("button", "", ...content);
    made.setAttribute("aria-current", index === selected);
    made.addEventListener("click", () => { selected = index; draw(); });
    return made;
  };
  const keyOf = (app, name) => JSON.stringify([app.environment, name]);
  const indexes = new Map(shown.map((i) => [keyOf(data.apps[i], data.apps[i].name), i]));
  const place = (index, path) => {
    const app = data.apps[index], parent = indexes.get(keyOf(app, app.parent));
    const top = () => app.environment ? node(keyOf(app, ""), () => root, app.environment).lastChild : root;
    return node(index, () => {
      if (parent !== undefined && !path.includes(parent)) return place(parent, [...path, parent]).lastChild;
      return app.parent ? node(keyOf(app, app.parent), top, app.parent).lastChild : top();
    }, "");
  };
  for (const index of shown) {
    const app = data.apps[index], name = app.label.replace(/^[^/ ]*\//, "").replace(` [${app.environment}]`, "");
    const made = button(index, element("span", `sign ${app.change}`, signs[app.change]), name, app.risky ? " ⚠" : "");
    made.title = `${app.label}: ${app.change}`;
    const item = place(index, [index]);
    item.firstChild.replaceWith(made);
    if (!root.contains(item)) root.append(item);
  }
  byId("tree").replaceChildren(button(null, `All changes (${shown.length})`), root);
}

let lowerTexts;
function draw() {
  const query = byId("search").value.trim().toLowerCase(), change = byId("change").value, kind = byId("kind").value;
  const risky = byId("risky").checked;
  const found = query && (lowerTexts ??= data.texts.map((t) => t.toLowerCase())).map((t) => t.includes(query));
  const matching = new Set();
  const keep = (entry) => {
    const app = data.apps[entry.app];
    if (change && app.change !== change || kind && entry.kind !== kind || risky && !app.risky) return false;
    if (query && !found[entry.text] && !`${app.label}\n${entry.title}${entry.caption}`.toLowerCase().includes(query)) return false;
    matching.add(entry.app);
    return selected === null || selected === entry.app;
  };
  let sections = data.sections
    .map((s) => ({ ...s, groups: s.groups.map((g) => ({ ...g, entries: g.entries.filter(keep) })).filter((g) => g.entries.length) }))
    .filter((s) => s.groups.length);
  if (selected !== null && sections.length) {
    // One Application is shown in full, with each resource's own diff.
    sections = [{ contents: "", groups: sections.flatMap((s) => s.groups).flatMap((g) => g.entries.map((e) => ({ entries: [e] }))) }];
  }
  nearView.disconnect();
  drawTree([...matching].sort((a, b) => a - b));
  byId("sections").replaceChildren();
  if (!sections.length && data.sections.length) byId("sections").append(element("p", "muted", "Nothing matches."));
  inBatches(byId("sections"), sections, 20, drawSection);
  document.querySelector("main").scrollTop = 0;
}

function offer(id, values) {
  for (const value of [...new Set(values)].filter(Boolean).sort()) byId(id).append(new Option(value, value));
}

byId("revisions").textContent = data.revisions;
for (const list of data.lists) {
  byId("lists").append(folded(list.grave ? "list grave" : "list", [list.title], list.grave || !data.sections.length, (details) =>
    inBatches(details.appendChild(element("ul")), list.lines, 200, (line) => element("li", "", line), details)));
}
offer("change", data.apps.map((a) => a.change));
offer("kind", data.sections.flatMap((s) => s.groups.flatMap((g) => g.entries.map((e) => e.kind))));
for (const id of ["search", "change", "kind", "risky", "split"]) byId(id).addEventListener("input", draw);

const theme = () => document.documentElement.classList.toggle("dark", byId("dark").checked);
byId("dark").checked = matchMedia("(prefers-color-scheme: dark)").matches;
byId("dark").addEventListener("input", theme);
document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === byId("search")) return;
  event.preventDefault();
  byId("search").focus();
});
theme();
draw();
