import type { Report } from "@croupier/client";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { Action } from "../ui/action.tsx";
import { Avatar, PlayerLink } from "../ui/avatar.tsx";
import { confirmed } from "../ui/confirm.tsx";
import { Paged } from "../ui/paged.tsx";
import { Choice, change, revision, Screen, TableLink, Tag, Time } from "./parts.tsx";
import { admin, mayWrite } from "./session.tsx";

const DAY = { seconds: 86_400n };

export function Reports(): VNode {
  const [resolved, setResolved] = useState(false);
  const which = (
    <Choice
      label="Which reports"
      options={[
        [false, "Open"],
        [true, "Resolved"],
      ]}
      chosen={resolved}
      choose={setResolved}
    />
  );
  return (
    <Screen title="Reports" tools={which}>
      <Paged
        key={`${resolved}/${revision()}`}
        load={(pageToken) => admin().listReports({ resolved, pageToken })}
      >
        {({ reports }) => (
          <div class="stack">
            {reports.length === 0 && (
              <div class="panel empty">
                {resolved ? "No report has been resolved." : "No report is waiting."}
              </div>
            )}
            {reports.map((report) => (
              <ReportCard key={report.reportId} report={report} />
            ))}
          </div>
        )}
      </Paged>
    </Screen>
  );
}

function ReportCard({ report }: { report: Report }): VNode {
  const { reportId, playerId, playerName, reporterId, reporterName, evidence } = report;
  const reason = `report ${reportId}`;
  const resolve = (resolution: string): Promise<void> =>
    change(admin().resolveReport({ reportId, resolution }));
  const mute = (): Promise<void> =>
    admin()
      .mutePlayer({ playerId, duration: DAY, reason })
      .then(() => resolve("Muted for a day"));
  async function ban(): Promise<void> {
    const query = {
      title: "Ban this player?",
      text: `“${playerName}” is signed out, and taken off their tables.`,
      agree: "Ban",
    };
    if (await confirmed(query))
      await admin()
        .banPlayer({ playerId, reason })
        .then(() => resolve("Banned"));
  }
  return (
    <article class="panel stack" aria-label={`Report ${reportId}`}>
      <div class="heading">
        <span class="whoami">
          <Avatar player={report} />
          <h2>
            <PlayerLink player={report} />
          </h2>
        </span>
        <small class="dots">
          <span>
            Reported by <PlayerLink player={{ playerId: reporterId, playerName: reporterName }} />
          </span>
          <TableLink tableId={report.tableId} />
          <Time at={report.createTime} />
        </small>
      </div>
      {report.reason && <blockquote dir="auto">{report.reason}</blockquote>}
      {evidence.length > 0 && (
        <ol class="evidence" aria-label="Their chat">
          {evidence.map(({ eventIndex, text }) => (
            <li key={eventIndex} dir="auto">
              {text}
            </li>
          ))}
        </ol>
      )}
      <div class="buttons">
        {report.resolveTime ? (
          <Tag tone="good">{report.resolution || "Resolved"}</Tag>
        ) : (
          mayWrite() && (
            <>
              <Action class="small" run={() => resolve("Dismissed")}>
                Dismiss
              </Action>
              <Action class="small" run={mute}>
                Mute for a day
              </Action>
              <Action class="small danger" run={ban}>
                Ban
              </Action>
            </>
          )
        )}
      </div>
    </article>
  );
}
