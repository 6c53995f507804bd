// Every erasure shows what would go and waits for a yes.

import { api, threadPath } from "./api.js";
import { ask, changed, clip, count, field, h, toast, words } from "./dom.js";

function confirmErasure(title, body, confirm, erase) {
  const warning = h("p", { className: "muted" }, "This cannot be undone.");
  const action = async () => {
    await erase();
    changed(true);
    toast("Erased.");
  };
  ask({ title, body: [...body, warning], confirm, danger: true, action });
}

export async function forget(ids) {
  const { facts, messages } = await api("POST", "forget", { ids, dry_run: true });
  const item = (label, text) => h("li", {}, h("small", {}, label), h("span", { dir: "auto" }, clip(text, 200)));
  const list = h(
    "ul",
    { className: "doomed" },
    facts.map((fact) => item("Fact", `${words(fact.attribute)}: ${fact.value}`)),
    messages.map((message) => item(message.role === "user" ? "You" : "Reply", message.text)),
  );
  const summary = h("p", {}, `${count(facts.length, "fact")} and ${count(messages.length, "message")} will be erased.`);
  confirmErasure("Forget this?", [summary, list], "Forget", () => api("POST", "forget", { ids }));
}

export function forgetThread(thread) {
  const body = h("p", {}, "Its messages, and the facts that came from them, will be erased.");
  confirmErasure("Forget this conversation?", [body], "Forget", () => api("DELETE", threadPath(thread)));
}

export function eraseEverything() {
  const body = [
    h("p", {}, "Every conversation and every fact will be erased."),
    field("Type “erase” to confirm", "word", { pattern: "[Ee]rase" }),
  ];
  confirmErasure("Erase everything?", body, "Erase everything", () => api("DELETE", "memory"));
}
