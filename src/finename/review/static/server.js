// Requests to the server, with its token. They wait for a connection that has been cut.

export class RequestError extends Error {
  /** `status` is 0 where no reply came. */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

const TOKEN = "#token=";
const [NO_REPLY, WRONG_TOKEN, NOT_READY] = [0, 401, 503];

/** Moves the token out of the address bar. Unlike a cookie, this storage belongs to one port. */
function takeToken() {
  if (!location.hash.startsWith(TOKEN)) return false;
  localStorage.setItem("token", location.hash.slice(TOKEN.length));
  history.replaceState(null, "", "/");
  return true;
}

/** Whether a new address has been opened in this tab. */
export let isReopening = false;

takeToken();
addEventListener("popstate", () => (isReopening = takeToken()) && location.reload());
let token = localStorage.getItem("token");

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

/** Fails without a connection, for what is of no use later. */
export async function getNow(path, options = {}) {
  const { read = "json", bearer = token } = options;
  const headers = { Authorization: `Bearer ${bearer}`, ...options.headers };
  async function send() {
    const response = await fetch(`/api/${path}`, { ...options, headers });
    return [response, await (response.ok ? response[read]() : response.json().catch(() => ({})))];
  }
  const [response, body] = await (options.priority === "high" ? send() : inTurn(send)).catch(() => {
    const message = "The server does not answer. Is finename review still running?";
    throw new RequestError(message, NO_REPLY);
  });
  if (response.ok) return body;
  if (response.status === NOT_READY) {
    await new Promise((resolve) => setTimeout(resolve, 250));
    return getNow(path, options);
  }
  const message = body.detail ?? "The server failed: its terminal says why.";
  throw new RequestError(message, response.status);
}

const stalled = [];
export const isStalled = () => stalled.length > 0;

/** The state of `run`, after which the stalled requests go on. */
export async function reach(run) {
  const state = await getNow("state").catch(async (error) => {
    // Another tab may have been opened at the address of a restarted server.
    const bearer = localStorage.getItem("token");
    if (error.status !== WRONG_TOKEN || bearer === token) throw error;
    const found = await getNow("state", { bearer });
    if (found.run !== run) throw new Error("This address now serves another run.");
    token = bearer;
    return found;
  });
  stalled.splice(0).forEach((goOn) => goOn());
  return state;
}

export async function get(path, options) {
  for (;;) {
    try {
      return await getNow(path, options);
    } catch (error) {
      if (![NO_REPLY, WRONG_TOKEN].includes(error.status)) throw error;
      await new Promise((resolve) => stalled.push(resolve));
    }
  }
}

/** One with a `key` changes the run. It waits for no other request, and is carried out once. */
export function post(path, body, key) {
  const headers = { "Content-Type": "application/json", ...(key && { "Idempotency-Key": key }) };
  const priority = key ? "high" : "auto";
  return get(path, { method: "POST", headers, priority, body: JSON.stringify(body) });
}
