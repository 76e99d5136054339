// Requests to the server, with its token.

export class RequestError extends Error {
  /** `status` is 0 where no reply came. */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

const TOKEN = "#token=";
const NOT_READY = 503;

/** Moves the token out of the address bar. Unlike a cookie, this storage belongs to one port. */
function takeToken() {
  if (!location.hash.startsWith(TOKEN)) return false;
  localStorage.setItem("token", location.hash.slice(TOKEN.length));
  history.replaceState(null, "", "/");
  return true;
}

takeToken();
addEventListener("popstate", () => takeToken() && location.reload());
// Read once: a later server on this port may hold another run, which this tab must not answer for.
const authorization = `Bearer ${localStorage.getItem("token")}`;

// A browser has six connections to a server, and an answer must never wait for one.
let freeTurns = 5;
const waiting = [];

async function inTurn(send) {
  if (freeTurns) freeTurns--;
  else await new Promise((resolve) => waiting.push(resolve));
  try {
    return await send();
  } finally {
    if (waiting.length) waiting.shift()();
    else freeTurns++;
  }
}

export async function request(path, options = {}) {
  const headers = { Authorization: authorization, ...options.headers };
  const send = () => fetch(`/api/${path}`, { ...options, headers });
  const response = await (options.priority === "high" ? send() : inTurn(send)).catch(() => {
    throw new RequestError("The server does not answer. Is finename review still running?", 0);
  });
  if (response.ok) return response;
  if (response.status === NOT_READY) {
    await new Promise((resolve) => setTimeout(resolve, 250));
    return request(path, options);
  }
  const { detail } = await response.json().catch(() => ({}));
  throw new RequestError(detail ?? "The server failed: its terminal says why.", response.status);
}

export const get = async (path) => (await request(path)).json();

export async function post(path, body, priority = "auto") {
  const headers = { "Content-Type": "application/json" };
  return (
    await request(path, { method: "POST", headers, priority, body: JSON.stringify(body) })
  ).json();
}
