// Start-up, the list of conversations, the drawers of a small screen, and the keys.

import { api, TOKEN } from "./api.js";
import { newThreadName, openThread, stop, thread } from "./chat.js";
import { $, ask, count, day, field, h, link, toast } from "./dom.js";
import { forgetThread } from "./forget.js";
import { loadMemory } from "./memory.js";

let threads = [];

async function loadThreads() {
  threads = await api("GET", "threads");
  const row = (each) =>
    h("a", { href: link(each.id), dir: "auto", title: count(each.messages, "message") }, each.title);
  const period = ({ updated }) =>
    Date.now() - new Date(updated) < 7 * 86_400_000
      ? day(updated)
      : new Date(updated).toLocaleDateString(undefined, { month: "long", year: "numeric" });
  const groups = [...Map.groupBy(threads, period)];
  $("thread-list").replaceChildren(
    ...groups.map(([label, group]) => h("section", {}, h("h3", {}, label), group.map(row))),
  );
  markOpenThread();
}

function markOpenThread() {
  const open = threads.find((each) => each.id === thread);
  $("title").textContent = open?.title ?? "New conversation";
  $("erase-thread").hidden = !open;
  for (const row of $("thread-list").querySelectorAll("a")) row.ariaCurrent = row.hash === link(thread) ? "page" : null;
}

async function followAddress() {
  const address = new URLSearchParams(location.hash.slice(1));
  const name = address.get("thread") || newThreadName();
  history.replaceState(null, "", link(name));
  showDrawer("");
  const opened = openThread(name, address.get("message"));
  markOpenThread();
  await opened;
}

function startConversation() {
  location.hash = link(newThreadName());
  $("text").focus();
}

function showDrawer(name) {
  document.body.dataset.drawer = name;
  if (name) $(name).querySelector("[data-close]").focus();
}

function signIn() {
  ask({
    title: "Sign in to Longthread",
    body: [field("Your token", "token", { type: "password", autocomplete: "current-password" })],
    confirm: "Sign in",
    cancellable: false,
    action: ({ token }) => {
      localStorage.setItem(TOKEN, token.trim());
      return start();
    },
  });
}

async function start() {
  const session = await api("GET", "session").catch((error) => {
    if (error.status === 401) localStorage.removeItem(TOKEN);
    throw error;
  });
  $("user").textContent = session.user;
  $("model").textContent = session.model;
  Object.assign($("banner"), { textContent: session.banner, hidden: !session.banner });
  $("sign-out").hidden = !localStorage.getItem(TOKEN);
  await Promise.all([followAddress(), loadThreads(), loadMemory()]);
}

addEventListener("hashchange", followAddress);
addEventListener("unhandledrejection", ({ reason }) => toast(reason.message));
addEventListener("memory-changed", ({ detail }) =>
  Promise.all([loadThreads(), loadMemory(), detail.reopen && openThread(thread)]),
);
addEventListener("click", ({ target }) => target.closest("[data-close], #thread-list a") && showDrawer(""));
addEventListener("keydown", (event) => {
  if (document.querySelector("dialog")) return;
  if (event.key === "k" && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    showDrawer("memory");
    $("query").focus();
  } else if (event.code === "KeyN" && event.altKey && !event.ctrlKey && event.key !== "Dead") {
    event.preventDefault();
    startConversation();
  } else if (event.key === "Escape") {
    if (!$("shade").checkVisibility()) stop();
    showDrawer("");
    $("text").focus();
  }
});

$("new").onclick = startConversation;
$("erase-thread").onclick = () => forgetThread(thread);
$("show-threads").onclick = () => showDrawer("threads");
$("show-memory").onclick = () => showDrawer("memory");
$("sign-out").onclick = () => {
  localStorage.removeItem(TOKEN);
  location.replace(location.pathname);
};

start().catch((error) => (error.status === 401 ? signIn() : toast(error.message)));
