// One message, and for a reply the account of why it was given.

import { api } from "./api.js";
import { count, day, h, icon, iconButton, toast, words } from "./dom.js";
import { forget } from "./forget.js";
import { quotation } from "./memory.js";

const FIRST_QUOTATIONS = 5;
const ROUTES = {
  answer: "Answered directly",
  clarify: "Asked you to clarify",
  flow: "Followed a guided task",
  forget: "Handled a request to forget",
};

// The one place where HTML is parsed. The server made it from Markdown, with raw HTML and images off.
export function showMarkdown(element, html) {
  element.innerHTML = html;
}

export function bubble(role, text) {
  return h("article", { className: `message ${role}` }, h("div", { className: "body", dir: "auto" }, text));
}

export function storedMessage(message) {
  const element = bubble(message.role, message.text);
  Object.assign(element.dataset, { id: message.id, day: day(message.time) });
  if (message.html) showMarkdown(element.firstChild, message.html);
  const copy = () => navigator.clipboard.writeText(message.text).then(() => toast("Copied."));
  const tools = h(
    "span",
    { className: "tools" },
    h("time", { dateTime: message.time }, new Date(message.time).toLocaleTimeString(undefined, { timeStyle: "short" })),
    navigator.clipboard && iconButton("copy", "Copy", copy),
    iconButton("erase", "Forget this message", () => forget([message.id])),
  );
  element.append(h("footer", {}, message.route && whyButton(message, element), tools));
  return element;
}

function whyButton(message, element) {
  const button = h("button", { className: "quiet why-button", ariaExpanded: "false" }, icon("thread"), "Why this answer");
  button.onclick = async () => {
    const opening = button.ariaExpanded === "false";
    const query = new URLSearchParams({ thread: message.thread_id, message: message.id });
    const panel = opening && explanation(await api("GET", `why?${query}`));
    element.querySelector(".why")?.remove();
    button.ariaExpanded = String(opening);
    if (panel) element.appendChild(panel).scrollIntoView({ block: "nearest" });
  };
  return button;
}

function explanation({ route, usage, facts, messages }) {
  const row = (name, ...content) => [h("dt", {}, name), h("dd", {}, ...content)];
  const chip = (fact) => {
    const name = words(fact.subject === "user" ? fact.attribute : `${fact.subject}: ${fact.attribute}`);
    return h("span", { className: "chip" }, h("small", {}, name), " ", h(fact.valid_to ? "s" : "span", {}, fact.value));
  };
  const spent = ([node, used]) => {
    const cached = used.cached_tokens ? ` (${used.cached_tokens.toLocaleString()} cached)` : "";
    const tokens = `${used.input_tokens.toLocaleString()} in${cached}, ${used.output_tokens.toLocaleString()} out`;
    return h("span", { className: "chip", title: count(used.calls, "model call") }, h("small", {}, node), ` ${tokens}`);
  };
  const rest = messages.slice(FIRST_QUOTATIONS);
  const more = h("button", { className: "quiet", onclick: () => more.replaceWith(...rest.map(quotation)) }, `${rest.length} more`);
  const recalled = [...messages.slice(0, FIRST_QUOTATIONS).map(quotation), rest.length > 0 && more];
  const calls = Object.entries(usage ?? {});
  return h(
    "dl",
    { className: "why" },
    row("Route", ROUTES[route] ?? route),
    facts.length > 0 && row("Facts", facts.map(chip)),
    row("Recalled", messages.length ? recalled : "No earlier messages"),
    row("Tokens", calls.length ? calls.map(spent) : "No model call"),
  );
}
