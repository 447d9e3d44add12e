import type { Page, Route } from "playwright-core";

/** Each pass has its transport. In the other, the server refuses the page's upgrades. */
export const USES_WEBSOCKET = Boolean(process.env.TEST_TLS);

/** Once `REFUSE_UPGRADES` has run, the page's sockets go to a path that takes none. */
export const UPGRADE_SWITCH = `WebSocket = class extends WebSocket {
  constructor(url, protocols) {
    super(globalThis.refusesUpgrades ? String(url).replace(/play$/, "no-play") : url, protocols);
  }
}`;
export const REFUSE_UPGRADES = "globalThis.refusesUpgrades = true";

/** Keeps the page from opening a stream on either transport, until the returned function is called. */
export async function holdNews(page: Page): Promise<() => Promise<void>> {
  await page.evaluate(REFUSE_UPGRADES);
  const held: Route[] = [];
  await page.route("**/NotifyUpdate", (call) => void held.push(call));
  return async () => {
    await page.evaluate(`globalThis.refusesUpgrades = ${!USES_WEBSOCKET}`);
    // The page tries its own transport again once these have failed.
    while (held.length > 0) await held.pop()?.abort();
    await page.unroute("**/NotifyUpdate");
  };
}

/** The page's calls of one method from now on, as a list that grows. */
export function callsOf(page: Page, method: string): string[] {
  const calls: string[] = [];
  page.on("request", (call) => call.url().endsWith(`/${method}`) && calls.push(method));
  return calls;
}

/** Holds the page's calls of one method back, until the returned function is called. */
export async function hold(page: Page, method: string): Promise<() => void> {
  let release = (): void => {};
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  await page.route(`**/${method}`, (call) => released.then(() => call.continue()));
  return release;
}

/** Makes the page's call from outside the browser, with the given cookie. */
async function relay(call: Route, cookie: string): Promise<Response> {
  const request = call.request();
  const headers = { cookie, "content-type": (await request.headerValue("content-type")) ?? "" };
  return fetch(request.url(), {
    method: "POST",
    headers,
    body: new Uint8Array(request.postDataBuffer() ?? []),
  });
}

/** The next call of this method is carried out, but neither its reply nor its cookie reaches the page. */
export async function loseReply(page: Page, method: string): Promise<void> {
  await page.route(
    `**/${method}`,
    async (call) => {
      const reply = await relay(call, (await call.request().headerValue("cookie")) ?? "");
      await reply.arrayBuffer();
      await call.abort();
    },
    { times: 1 },
  );
}

/** The calls of this method reach the server without the page's cookie. */
export async function loseCookie(page: Page, method: string): Promise<void> {
  await page.route(`**/${method}`, async (call) => {
    const reply = await relay(call, "");
    const body = Buffer.from(await reply.arrayBuffer());
    await call.fulfill({ status: reply.status, headers: Object.fromEntries(reply.headers), body });
  });
}
