// Small helpers. Strings always become text nodes, so nothing a user or a model wrote is parsed as HTML.

export const $ = (id) => document.getElementById(id);

export function h(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flat().filter(Boolean));
  return element;
}

export function icon(name) {
  const make = (tag) => document.createElementNS("http://www.w3.org/2000/svg", tag);
  const svg = make("svg");
  svg.appendChild(make("use")).setAttribute("href", `#i-${name}`);
  return svg;
}

export const iconButton = (name, label, onclick) =>
  h("button", { className: "icon", type: "button", title: label, ariaLabel: label, onclick }, icon(name));

export const count = (number, one, many = `${one}s`) => `${number.toLocaleString()} ${number === 1 ? one : many}`;
export const words = (name) => name.replaceAll("_", " ");
export const clip = (text, length) => (text.length > length ? `${text.slice(0, length).trimEnd()}…` : text);

export function day(time) {
  const date = new Date(time);
  const midnight = (moment) => new Date(moment).setHours(0, 0, 0, 0);
  const daysAgo = Math.round((midnight(Date.now()) - midnight(date)) / 86_400_000);
  const full = date.toLocaleDateString(undefined, { day: "numeric", month: "short", year: "numeric" });
  return ["Today", "Yesterday"][daysAgo] ?? full;
}

let toastTimer;
export function toast(text) {
  Object.assign($("toast"), { textContent: text, hidden: false });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => ($("toast").hidden = true), 3000 + 50 * text.length);
}

// A dialog that runs `action` with its fields and stays open, showing why, if that fails.
export function ask({ title, body = [], confirm, danger = false, cancellable = true, action }) {
  const problem = h("p", { className: "problem", role: "alert" });
  const submit = h("button", { className: danger ? "danger" : "primary" }, confirm);
  const cancel = h("button", { className: "outline", type: "button", onclick: () => dialog.close() }, "Cancel");
  const form = h("form", {}, h("h2", {}, title), body, problem, h("footer", {}, cancellable && cancel, submit));
  const dialog = h("dialog", { ariaLabel: title, onclose: () => dialog.remove() }, form);
  dialog.oncancel = () => cancellable;
  form.onsubmit = async (event) => {
    event.preventDefault();
    submit.disabled = true;
    try {
      await action(Object.fromEntries(new FormData(form)));
      dialog.close();
    } catch (error) {
      problem.textContent = error.message;
      submit.disabled = false;
    }
  };
  document.body.append(dialog);
  dialog.showModal();
  (form.querySelector("input") ?? cancel).focus();
}

export const field = (label, name, properties = {}) =>
  h("label", {}, label, h("input", { name, required: true, autocomplete: "off", dir: "auto", ...properties }));

// Tells every panel to load again; with `reopen`, the open conversation too.
export const changed = (reopen = false) => dispatchEvent(new CustomEvent("memory-changed", { detail: { reopen } }));

export function link(thread, message) {
  return `#${new URLSearchParams(message ? { thread, message } : { thread })}`;
}
