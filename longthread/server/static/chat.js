// The open conversation: its messages, the steps of its task, and sending.

import { api, chat, threadPath } from "./api.js";
import { $, changed, h, toast, words } from "./dom.js";
import { bubble, showMarkdown, storedMessage } from "./message.js";

export let thread = null;
let earlier = null;
let replying = null;

export const newThreadName = () => `web-${crypto.getRandomValues(new BigUint64Array(1))[0].toString(36)}`;

export async function openThread(name, messageId) {
  const same = name === thread;
  if (!same) {
    setReplying(null); // a reply under way goes on unseen
    $("messages").replaceChildren();
  }
  thread = name;
  const page = await api("GET", threadPath(name));
  if (name !== thread) return;
  if (!replying || replying.signal.aborted) {
    const position = $("scroller").scrollTop;
    $("messages").replaceChildren();
    prepend(page);
    showFlow(page.flow);
    $("scroller").scrollTop = same ? position : $("scroller").scrollHeight;
  }
  if (messageId) await reveal(messageId);
}

function prepend(page) {
  earlier = page.earlier;
  $("earlier").hidden = earlier === null;
  $("messages").prepend(...page.messages.map(storedMessage));
  tidy();
}

async function showEarlier() {
  const [name, before] = [thread, earlier];
  const page = await api("GET", `${threadPath(name)}?before=${before}`);
  if (name !== thread || before !== earlier) return;
  const fromEnd = $("scroller").scrollHeight - $("scroller").scrollTop;
  prepend(page);
  $("scroller").scrollTop = $("scroller").scrollHeight - fromEnd;
}

async function reveal(id) {
  const find = () => [...$("messages").children].find((element) => element.dataset.id === id);
  while (!find() && earlier !== null) await showEarlier();
  find()?.classList.add("found");
  find()?.scrollIntoView({ block: "center" });
}

function tidy() {
  const shown = [...$("messages").children];
  $("welcome").hidden = shown.length > 0;
  let previous = "Today";
  for (const element of shown.filter((each) => each.dataset.day)) {
    element.classList.toggle("new-day", element.dataset.day !== previous);
    previous = element.dataset.day;
  }
}

function showFlow(flow) {
  $("flow").hidden = !flow;
  if (!flow) return;
  const step = ({ step, status }) =>
    h("li", { className: status, title: status, ariaCurrent: status === "current" ? "step" : null }, words(step));
  $("flow").replaceChildren(h("strong", {}, words(flow.name)), h("ol", {}, flow.steps.map(step)));
  $("flow").querySelector("[aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });
}

// Runs `update`, and follows the text down unless the reader has scrolled up.
function following(update) {
  const { scrollHeight, scrollTop, clientHeight } = $("scroller");
  update();
  if (scrollHeight - scrollTop - clientHeight < 80) $("scroller").scrollTop = $("scroller").scrollHeight;
}

function setReplying(controller) {
  replying = controller;
  $("send").hidden = Boolean(controller);
  $("stop").hidden = !controller;
  $("messages").ariaBusy = String(Boolean(controller));
}

async function send(text) {
  if (replying) return;
  const [question, reply] = [bubble("user", text), bubble("assistant", "")];
  reply.classList.add("writing");
  $("messages").querySelectorAll(".failure").forEach((failure) => failure.remove());
  $("messages").append(question, reply);
  tidy();
  $("scroller").scrollTop = $("scroller").scrollHeight;
  const [name, controller] = [thread, new AbortController()];
  setReplying(controller);
  let erased = false;
  try {
    const done = await receive(chat({ thread, text }, controller.signal), reply.firstChild);
    erased = done.route === "forget";
    following(() => {
      question.remove();
      reply.replaceWith(...done.messages.map(storedMessage));
      if (name === thread) showFlow(done.flow);
    });
    if (done.warnings.length) toast(done.warnings.join(" "));
  } catch (error) {
    const retry = () => {
      question.remove();
      reply.remove();
      send(text);
    };
    const again = h("button", { className: "outline", onclick: retry }, "Try again");
    const failure = h("div", { className: "failure", role: "alert" }, h("span", {}, error.message), again);
    reply.classList.remove("writing");
    following(() => reply.append(controller.signal.aborted ? h("small", {}, "Stopped") : failure));
    if (!reply.isConnected) toast(error.message);
  } finally {
    const watched = replying === controller;
    if (watched) setReplying(null);
    tidy();
    changed(erased || (!watched && name === thread));
  }
}

async function receive(events, body) {
  for await (const event of events) {
    if (event.error) throw new Error(event.error.message);
    if (event.type === "done") return event;
    following(() => {
      if (event.html) return showMarkdown(body, event.html);
      const block = [...body.querySelectorAll("p, li, pre code, td, h1, h2, h3")].at(-1) ?? body;
      block.append(event.text);
    });
  }
  throw new Error("The connection closed before the reply was finished.");
}

export const stop = () => replying?.abort();

function fitComposer() {
  $("text").style.height = "auto";
  $("text").style.height = `${$("text").scrollHeight}px`;
}

$("composer").onsubmit = (event) => {
  event.preventDefault();
  const text = $("text").value.trim();
  if (!text || replying) return;
  $("text").value = "";
  fitComposer();
  $("text").focus();
  send(text);
};
$("text").oninput = fitComposer;
$("text").onkeydown = (event) => {
  // On a touch keyboard Enter is the only way to start a new line.
  if (event.key !== "Enter" || event.shiftKey || event.isComposing || matchMedia("(hover: none)").matches) return;
  event.preventDefault();
  $("composer").requestSubmit();
};
$("stop").onclick = stop;
$("earlier").onclick = showEarlier;
$("starters").onclick = ({ target }) => target.matches("button") && send(target.textContent);
