import assert from "node:assert/strict";
import { after, type TestContext } from "node:test";
import { Croupier } from "@croupier/client";
import { type Browser, type BrowserContext, chromium, type Page, type ViewportSize } from "playwright-core";
import { Server } from "../../clients/web/tools/server.ts";
import { Cluster } from "./cluster.ts";
import { UNHURRIED_CLICKS } from "./gestures.ts";
import { REFUSE_UPGRADES, UPGRADE_SWITCH, USES_WEBSOCKET } from "./network.ts";
import { setting } from "./setting.ts";

export const PHONE = { width: 390, height: 720 };

/** The tests of one file share a browser. */
let browser: Promise<Browser> | undefined;
after(async () => (await browser)?.close());

/** A server for one test, which fails if a page throws, breaks the CSP or calls another host. */
export class Site {
  readonly server: Server | Cluster;
  readonly #profiles: BrowserContext[] = [];
  readonly #faults: string[] = [];

  private constructor(server: Server | Cluster) {
    this.server = server;
  }

  static async open(test: TestContext, binary = setting("TEST_SERVER"), ...flags: string[]): Promise<Site> {
    const site = new Site(await (process.env.TEST_TLS ? Cluster : Server).start(binary, ...flags));
    test.after(async () => {
      for (const profile of site.#profiles) await profile.close();
      await site.server.stop();
      assert.deepEqual(site.#faults, []);
    });
    return site;
  }

  /** For a test that plays very many moves through the API. */
  static unlimited(test: TestContext): Promise<Site> {
    return Site.open(test, setting("TEST_SERVER"), "--rate-limits", "off");
  }

  /** A browser profile of its own, signed in as `player` if given. With a `viewport`, it has a touch screen. */
  async visit(link = "", { player, origin = this.server.url, viewport, script }: Visit = {}): Promise<Page> {
    browser ??= chromium.launch({ executablePath: setting("CHROMIUM"), args: ["--disable-gpu"] });
    const context = await (await browser).newContext({
      baseURL: origin,
      viewport,
      hasTouch: Boolean(viewport),
      reducedMotion: "reduce",
      ignoreHTTPSErrors: true,
    });
    this.#profiles.push(context);
    context.setDefaultTimeout(60_000);
    context.on("weberror", (error) => this.#faults.push(String(error.error().stack)));
    context.on(
      "console",
      (line) => /Content.Security.Policy/.test(line.text()) && this.#faults.push(line.text()),
    );
    context.on(
      "request",
      (call) => new URL(call.url()).hostname !== "127.0.0.1" && this.#faults.push(call.url()),
    );
    if (player?.ticket)
      await context.addCookies([{ name: "croupier_ticket", value: player.ticket, url: origin }]);
    await context.addInitScript(UNHURRIED_CLICKS);
    await context.addInitScript(UPGRADE_SWITCH);
    if (!USES_WEBSOCKET) await context.addInitScript(REFUSE_UPGRADES);
    if (script) await context.addInitScript(script);
    const page = await context.newPage();
    await page.goto(`/${link}`);
    return page;
  }

  /** The table, as this player sees it. */
  table(tableId: bigint, player: Croupier, viewport?: ViewportSize): Promise<Page> {
    return this.visit(`#/table/${tableId}`, { player, viewport });
  }

  async guest(playerName: string): Promise<Croupier> {
    const player = new Croupier({ url: this.server.url });
    await player.lobby.signInAsGuest({ playerName });
    return player;
  }

  /** Ada and Bo. */
  async pair(): Promise<[Croupier, Croupier]> {
    return [await this.guest("Ada"), await this.guest("Bo")];
  }
}

interface Visit {
  player?: Croupier;
  origin?: string;
  viewport?: ViewportSize;
  /** Runs in each page before its own script. */
  script?: string;
}
