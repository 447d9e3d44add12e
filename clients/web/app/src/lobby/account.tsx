import type { VNode } from "preact";
import { myTables } from "../my-tables.ts";
import { go } from "../route.ts";
import { ensureSignedIn, mayLeaveAccount, me, register, signIn, signOut } from "../session.ts";
import { Action, Form } from "../ui/action.tsx";
import { confirmed } from "../ui/confirm.tsx";
import { Field } from "../ui/fields.tsx";

/** `onward` is the link to follow once the player is in. */
export function Account({ onward }: { onward: string }): VNode {
  if (!me.value?.registered) {
    return (
      <div class="medium stack">
        <h1>Your account</h1>
        <Entrances done={() => go(onward)} />
      </div>
    );
  }
  return (
    <section class="panel narrow">
      <h1>Your account</h1>
      <p>
        You are signed in as <bdi>{me.value.playerName}</bdi>. To use or make another account, sign out first.
      </p>
      <div class="buttons">
        <a class="button primary" href={onward}>
          Continue
        </a>
        <SignOut />
      </div>
    </section>
  );
}

/** Stands in for a screen that needs a player, so that its link is kept. */
export function Welcome(): VNode {
  return (
    <div class="medium stack">
      <section class="panel centred">
        <h1>Welcome</h1>
        <p>You need no account to play or watch. If you have one, sign in below.</p>
        <Action class="primary" run={ensureSignedIn}>
          Continue as a guest
        </Action>
      </section>
      <Entrances />
    </div>
  );
}

export function SignOut(): VNode {
  async function leave(): Promise<void> {
    const text =
      "Unless you are signed in elsewhere, this frees your seats at waiting tables. Clocks keep running in your games.";
    const hasTables = me.peek()?.registered && myTables.peek().size > 0;
    const agreed = hasTables
      ? confirmed({ title: "Sign out?", text, agree: "Sign out" })
      : mayLeaveAccount("Sign out");
    if (await agreed) await signOut().then(() => go("#/"));
  }
  return <Action run={leave}>Sign out</Action>;
}

function Entrances({ done }: { done?: () => void }): VNode {
  const enter = (way: typeof signIn) => async (field: (name: string) => string) => {
    if (way === signIn && !(await mayLeaveAccount("Sign in"))) return;
    await way({ playerName: field("name"), password: field("password") });
    done?.();
  };
  const name = { label: "Name", name: "name", autocomplete: "username", required: true };
  const password = { label: "Password", name: "password", type: "password", required: true } as const;
  return (
    <div class="columns">
      <section class="panel" aria-label="Sign in">
        <h2>Sign in</h2>
        <p>Welcome back. Your games, chips and ratings are waiting.</p>
        <Form run={enter(signIn)} submit="Sign in">
          <Field {...name} />
          <Field {...password} autocomplete="current-password" />
        </Form>
      </section>
      <section class="panel" aria-label="Register">
        <h2>Register</h2>
        <p>
          {me.value ? "You keep your seats, chips and ratings." : "Keep your name and ratings on any device."}
        </p>
        <Form run={enter(register)} submit="Register">
          <Field {...name} defaultValue={me.value?.playerName} />
          <Field {...password} autocomplete="new-password" placeholder="8 characters or more" />
        </Form>
      </section>
    </div>
  );
}
