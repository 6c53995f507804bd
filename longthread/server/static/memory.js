// The memory panel: facts with their source and history, and search.

import { api, request } from "./api.js";
import { $, ask, changed, clip, day, field, h, iconButton, link, words } from "./dom.js";
import { eraseEverything, forget } from "./forget.js";

let facts = null;
let searchTimer;

export async function loadMemory() {
  const known = facts && new Set(facts.map((fact) => fact.id));
  facts = await api("GET", "facts?history=true");
  showFacts((fact) => known && !known.has(fact.id));
  await search();
}

export function quotation(message) {
  const who = message.role === "user" ? "You" : "Reply";
  return h(
    "a",
    { className: "quotation", href: link(message.thread_id, message.id) },
    h("small", {}, `${who} · ${day(message.time)}`),
    h("span", { dir: "auto" }, clip(message.text, 220)),
  );
}

function showFacts(isNew = () => false) {
  const query = $("query").value.trim().toLowerCase();
  const matches = (fact) => words(`${fact.subject} ${fact.attribute} ${fact.value}`).toLowerCase().includes(query);
  const subjects = Map.groupBy(facts ?? [], (fact) => fact.subject);
  const sections = [...subjects]
    .sort(([a], [b]) => (b === "user") - (a === "user"))
    .flatMap(([subject, about]) => {
      const groups = [...Map.groupBy(about, (fact) => fact.attribute).values()].filter((all) => all.some(matches));
      const heading = h("h3", {}, subject === "user" ? "About you" : words(subject));
      return groups.length ? [heading, ...groups.map((group) => card(group, isNew))] : [];
    });
  const empty = h("p", { className: "empty" }, "No facts yet. Tell me about yourself and they will appear here.");
  $("facts").replaceChildren(...(sections.length || query ? sections : [empty]));
}

function card(group, isNew) {
  const past = group.filter((fact) => fact.valid_to).sort((a, b) => new Date(b.valid_to) - new Date(a.valid_to));
  return h(
    "article",
    { className: group.some(isNew) ? "fact new" : "fact" },
    h("h4", {}, words(group[0].attribute)),
    group.filter((fact) => !fact.valid_to).map(currentValue),
    past.length > 0 && h("ul", { ariaLabel: "Earlier values" }, past.map(pastValue)),
  );
}

const sourceLink = (fact, text) =>
  fact.sources.length ? h("a", { href: link(...fact.sources[0]), dir: "auto" }, text) : text;
const forgetButton = (fact) => iconButton("erase", `Forget ${fact.value}`, () => forget([fact.id]));

function currentValue(fact) {
  const source = fact.sources.length ? sourceLink(fact, `“${clip(fact.quote, 90)}”`) : "Entered directly";
  return h(
    "div",
    { className: "value" },
    h("strong", { dir: "auto" }, fact.value),
    h("span", { className: "tools" }, iconButton("edit", `Correct ${fact.value}`, () => correct(fact)), forgetButton(fact)),
    h("small", {}, source, ` · ${day(fact.stated)}`),
  );
}

function pastValue(fact) {
  const until = h("small", {}, ` until ${day(fact.valid_to).replace(/^(Today|Yesterday)/, (w) => w.toLowerCase())}`);
  return h("li", {}, h("span", {}, sourceLink(fact, fact.value), until), h("span", { className: "tools" }, forgetButton(fact)));
}

function correct(fact) {
  ask({
    title: `Correct “${words(fact.attribute)}”`,
    body: [field("Value", "value", { value: fact.value }), h("p", { className: "muted" }, "The old value stays as history.")],
    confirm: "Save",
    action: (fields) => api("PUT", `facts/${encodeURIComponent(fact.id)}`, fields).then(() => changed()),
  });
}

async function search() {
  const query = $("query").value.trim();
  const hits = query ? await api("POST", "search", { query }) : null;
  if (query !== $("query").value.trim()) return;
  if (!hits) return $("hits").replaceChildren();
  const row = (hit) =>
    h("div", { className: "hit" }, quotation(hit), h("span", { className: "tools" }, iconButton("erase", "Forget this message", () => forget([hit.id]))));
  const none = h("p", { className: "empty" }, "No message matches.");
  $("hits").replaceChildren(h("h3", {}, "Closest messages"), ...(hits.length ? hits.map(row) : [none]));
}

$("query").oninput = () => {
  showFacts();
  clearTimeout(searchTimer);
  searchTimer = setTimeout(search, 200);
};

$("add-fact").onclick = () =>
  ask({
    title: "Add a fact about you",
    body: [
      field("What", "attribute", { placeholder: "city" }),
      field("Value", "value", { placeholder: "Graz" }),
      field("One of several, like a hobby", "many", { type: "checkbox", required: false }),
    ],
    confirm: "Remember",
    action: (fields) => api("POST", "facts", { ...fields, many: "many" in fields }).then(() => changed()),
  });

$("export").onclick = async () => {
  const href = URL.createObjectURL(await (await request("GET", "export")).blob());
  h("a", { href, download: "longthread-export.jsonl" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
};

$("erase-all").onclick = eraseEverything;
