import { type Key, Scope } from "@croupier/client/admin";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { Action, Form } from "../ui/action.tsx";
import { PlayerLink } from "../ui/avatar.tsx";
import { confirmed } from "../ui/confirm.tsx";
import { Field } from "../ui/fields.tsx";
import { type Columns, change, List, Screen, Tag, Time } from "./parts.tsx";
import { admin, may, mayWrite } from "./session.tsx";

const SCOPES = [Scope.READ, Scope.WRITE, Scope.PUBLISH];
const nameOf = (scope: Scope): string => Scope[scope].toLowerCase();

async function revoke({ keyId, name }: Key): Promise<void> {
  const query = {
    title: "Revoke this key?",
    text: `Whatever uses the key of “${name}” stops working at once.`,
    agree: "Revoke",
  };
  if (await confirmed(query)) await change(admin().revokeKey({ keyId }));
}

const COLUMNS: Columns<Key> = {
  Holder: ({ playerId, name, label }) => (
    <>
      <PlayerLink player={{ playerId, playerName: name }} />
      <small dir="auto">{label}</small>
    </>
  ),
  Scopes: ({ scopes }) => (
    <span class="gains">
      {scopes.length === 0 ? "A player's" : scopes.map((scope) => <Tag key={scope}>{nameOf(scope)}</Tag>)}
    </span>
  ),
  Issued: ({ createTime }) => <Time at={createTime} />,
  Action: (key) =>
    mayWrite() && (
      <Action class="small danger" run={() => revoke(key)}>
        Revoke
      </Action>
    ),
};

export function Keys(): VNode {
  const [secret, setSecret] = useState("");
  async function issue(field: (name: string) => string, form: HTMLFormElement): Promise<void> {
    const scopes = SCOPES.filter((scope) => field(nameOf(scope)));
    if (scopes.length === 0) throw new Error("choose at least one scope");
    await change(
      admin()
        .issueKey({ name: field("name"), scopes })
        .then((issued) => setSecret(issued.secret)),
    );
    form.reset();
  }
  return (
    <Screen title="Keys">
      {mayWrite() && (
        <section class="panel stack" aria-label="New service key">
          <Form class="inline" run={issue} submit="Issue">
            <Field label="Name of a service, or of a member of staff" name="name" required />
            {SCOPES.filter(may).map((scope) => (
              <Field
                key={scope}
                label={nameOf(scope)}
                name={nameOf(scope)}
                type="checkbox"
                defaultChecked={scope === Scope.READ}
              />
            ))}
          </Form>
          {secret && (
            <div role="status">
              <small>Copy it now: it cannot be shown again.</small>
              <pre>{secret}</pre>
            </div>
          )}
        </section>
      )}
      <section class="panel">
        <List
          load={(pageToken) => admin().listKeys({ pageToken })}
          rowsOf={({ keys }) => keys}
          columns={COLUMNS}
          empty="There are no keys."
        />
      </section>
    </Screen>
  );
}
