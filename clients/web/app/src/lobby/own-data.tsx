import type { Player } from "@croupier/client";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { go } from "../route.ts";
import { croupier } from "../server.ts";
import { deleteMe } from "../session.ts";
import { Action, Form } from "../ui/action.tsx";
import { confirmed } from "../ui/confirm.tsx";
import { saveExport } from "../ui/export.ts";
import { Field } from "../ui/fields.tsx";
import { Fold } from "../ui/fold.tsx";
import { BlockedPlayers } from "./moderation.tsx";

const presentPassword = { name: "password", type: "password", autocomplete: "current-password" } as const;

export function OwnData({ player }: { player: Player }): VNode {
  return (
    <section class="panel" aria-label="Privacy and security">
      <h2>Privacy and security</h2>
      {player.registered && (
        <Fold title="Change your password">
          <ChangePassword />
        </Fold>
      )}
      <Fold title="Blocked players">
        <BlockedPlayers />
      </Fold>
      <Fold title="Export your data">
        <p>One file, with your profile, your tables and all that you have said at them.</p>
        <Action run={() => saveExport((pageToken) => croupier.lobby.exportPlayer({ pageToken }))}>
          Download
        </Action>
      </Fold>
      <Fold title="Delete your account">
        <DeleteAccount player={player} />
      </Fold>
    </section>
  );
}

function ChangePassword(): VNode {
  const [isChanged, setChanged] = useState(false);
  async function change(field: (name: string) => string, form: HTMLFormElement): Promise<void> {
    setChanged(false);
    await croupier.lobby.changePassword({ password: field("password"), newPassword: field("new") });
    form.reset();
    setChanged(true);
  }
  return (
    <>
      <Form run={change} submit="Change password">
        <Field label="Present password" {...presentPassword} required />
        <Field
          label="New password"
          name="new"
          type="password"
          autocomplete="new-password"
          placeholder="8 characters or more"
          required
        />
      </Form>
      {isChanged && <p role="status">Changed. Your other devices are signed out.</p>}
    </>
  );
}

function DeleteAccount({ player }: { player: Player }): VNode {
  async function erase(field: (name: string) => string): Promise<void> {
    const text = "You resign your games in play, and lose your chips and ratings. This cannot be undone.";
    if (!(await confirmed({ title: "Delete your account?", text, agree: "Delete for good" }))) return;
    await deleteMe(field("password"));
    go("#/");
  }
  return (
    <Form run={erase} submit="Delete my account">
      <p>Your name, profile and chat are erased everywhere, in finished games too.</p>
      {player.registered && (
        <Field label="Your password" {...presentPassword} note="Leave it empty if you sign in without one." />
      )}
    </Form>
  );
}
