// The HTTP API, as docs/server.md describes it.

export const TOKEN = "longthread-token";

export async function request(method, path, body, signal) {
  const token = localStorage.getItem(TOKEN);
  const headers = { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) };
  const response = await fetch(`api/${path}`, { method, headers, signal, body: body && JSON.stringify(body) }).catch(
    (error) => {
      throw signal?.aborted ? error : new Error("Cannot reach the server. Is `longthread serve` running?");
    },
  );
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({}));
  const message = problem.error?.message ?? `The server answered ${response.status} ${response.statusText}.`;
  throw Object.assign(new Error(message), { status: response.status });
}

export async function api(method, path, body) {
  const response = await request(method, path, body);
  return response.status === 204 ? null : response.json();
}

export const threadPath = (thread) => `threads/${encodeURIComponent(thread)}`;

export async function* chat(body, signal) {
  const response = await request("POST", "chat", body, signal);
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const events = (unfinished + chunk.value).split("\n\n");
    unfinished = events.pop();
    for (const event of events) yield JSON.parse(event.slice("data: ".length));
  }
}
