import { Refusal } from "@croupier/client";
import { type Admin, connectAdmin, type GetOverviewResponse, Scope } from "@croupier/client/admin";
import { computed, signal } from "@preact/signals";
import type { VNode } from "preact";
import { STORED_KEY } from "../stored-key.ts";
import { Form } from "../ui/action.tsx";
import { Field } from "../ui/fields.tsx";

const POLL_MS = 2000;
export const SAMPLES_KEPT = 150;

const connect = (key: string): Admin => connectAdmin({ url: location.origin, key, patienceMs: 5000 });
const key = signal(sessionStorage.getItem(STORED_KEY) ?? "");

export const isSignedIn = computed(() => key.value !== "");
export const admin = (): Admin => connect(key.peek());

export const overview = signal<GetOverviewResponse | undefined>(undefined);
/** Why the overview is out of date. */
export const overviewError = signal<unknown>(undefined);
/** How many tables were in play at each poll, oldest first. */
export const samples = signal<number[]>([]);

export function may(scope: Scope): boolean {
  return overview.value?.key?.scopes.includes(scope) ?? false;
}

export const mayWrite = (): boolean => may(Scope.WRITE);

function show(latest: GetOverviewResponse): void {
  const playing = latest.games.reduce((sum, { playingTables }) => sum + Number(playingTables), 0);
  samples.value = [...samples.peek(), playing].slice(-SAMPLES_KEPT);
  overview.value = latest;
  overviewError.value = undefined;
}

export function signOut(): void {
  sessionStorage.removeItem(STORED_KEY);
  [key.value, overview.value, samples.value] = ["", undefined, []];
}

async function poll(): Promise<void> {
  const asked = key.peek();
  try {
    const latest = asked && !document.hidden && (await admin().getOverview({}));
    if (latest && key.peek() === asked) show(latest);
  } catch (error) {
    if (Refusal.is(error, "ERROR_AUTHORIZATION") && key.peek() === asked) signOut();
    else overviewError.value = error;
  }
  setTimeout(poll, POLL_MS);
}
poll();

export function SignIn(): VNode {
  async function enter(field: (name: string) => string): Promise<void> {
    const typed = field("key").trim();
    if (!/^crs_[\w-]+$/.test(typed)) throw new Error("that is no service key, which begins with crs_");
    const first = await connect(typed)
      .getOverview({})
      .catch((error: unknown) => {
        throw Refusal.is(error, "ERROR_AUTHORIZATION") ? new Error(error.message) : error;
      });
    sessionStorage.setItem(STORED_KEY, typed);
    show(first);
    key.value = typed;
  }
  return (
    <section class="panel narrow">
      <h1>The console</h1>
      <p>
        Sign in with a service key that has the scope <code>read</code>. This command prints one:
      </p>
      <div class="stack">
        <pre>croupier admin key issue NAME --service</pre>
        <Form run={enter} submit="Sign in">
          <Field label="Service key" name="key" type="password" autocomplete="off" required />
        </Form>
      </div>
    </section>
  );
}
