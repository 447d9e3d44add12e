import type { VNode } from "preact";
import { go } from "../route.ts";
import { croupier } from "../server.ts";
import { adopt, mayLeaveAccount, me } from "../session.ts";
import { Form } from "../ui/action.tsx";
import { Field } from "../ui/fields.tsx";

export function Account(): VNode {
  const enter = (call: "signIn" | "register") => async (field: (name: string) => string) => {
    if (call === "signIn" && !mayLeaveAccount()) return;
    adopt(await croupier.lobby[call]({ playerName: field("name"), password: field("password") }));
    go("#/");
  };
  const name = { label: "Name", name: "name", autocomplete: "username", required: true };
  const password = { label: "Password", name: "password", type: "password", required: true } as const;
  const guest = me.value?.registered ? undefined : me.value;
  return (
    <div class="columns medium">
      <section class="panel" aria-label="Sign in">
        <h2>Sign in</h2>
        <p>Welcome back. Your tables are as you left them.</p>
        <Form run={enter("signIn")} submit="Sign in">
          <Field {...name} />
          <Field {...password} autocomplete="current-password" />
        </Form>
      </section>
      <section class="panel" aria-label="Register">
        <h2>Register</h2>
        <p>
          {guest ? "You keep your seats, chips and ratings." : "Keep your name and ratings on any device."}
        </p>
        <Form run={enter("register")} submit="Register">
          <Field {...name} defaultValue={guest?.playerName} />
          <Field {...password} autocomplete="new-password" placeholder="8 characters or more" />
        </Form>
      </section>
    </div>
  );
}
