//! Players' reports of each other.

use croupier_proto::{
    ERASED_NAME, PlayerId, ReportId, TableId,
    time::{Millis, timestamp},
    v1::{ChatLine, PlayedTable, Report},
};
use prost::Message;
use sqlx::AssertSqlSafe;

use crate::{Result, Store, bounded, outbox::Webhook};

pub struct NewReport {
    pub reporter_id: PlayerId,
    pub player_id: PlayerId,
    pub table_id: Option<TableId>,
    pub reason: String,
    pub evidence: Vec<ChatLine>,
}

/// Which reports, and from where in their order.
#[derive(Clone, Copy)]
pub enum Reports {
    One(ReportId),
    /// Oldest first, after this one.
    Open(Option<ReportId>),
    /// Newest first, before this one.
    Resolved(Option<ReportId>),
    /// Newest first.
    MadeBy(PlayerId),
}

type Row = (
    i64,
    i64,
    String,
    i64,
    String,
    i64,
    String,
    Vec<u8>,
    Millis,
    Option<Millis>,
    String,
);

impl Store {
    /// Replaces the reporter's open report of the same player and table. `None` if either player is gone.
    pub async fn file_report(&self, report: NewReport, now: Millis) -> Result<Option<ReportId>> {
        let evidence = PlayedTable {
            table: None,
            chat: report.evidence,
        };
        let upsert = sqlx::query_scalar(
            "INSERT INTO reports (reporter_id, player_id, table_id, reason, evidence, created_at) \
             SELECT $1, $2, $3, $4, $5, $6 \
             WHERE (SELECT count(*) FROM players WHERE player_id IN ($1, $2) AND erased = 0) = 2 \
             ON CONFLICT (reporter_id, player_id, table_id) WHERE resolved_at IS NULL \
             DO UPDATE SET reason = excluded.reason, evidence = excluded.evidence RETURNING report_id",
        );
        let (reporter_id, player_id, table_id) =
            (report.reporter_id, report.player_id, report.table_id);
        let upsert = upsert.bind(reporter_id.0).bind(player_id.0);
        let upsert = upsert.bind(TableId::to_field(table_id)).bind(report.reason);
        let upsert = upsert.bind(evidence.encode_to_vec()).bind(now);
        bounded(async {
            let mut transaction = self.begin().await?;
            // An erasure of either player then comes wholly before this, or finds the report.
            self.lock_players(&mut transaction, vec![reporter_id, player_id])
                .await?;
            let Some(report_id) = upsert
                .fetch_optional(&mut *transaction)
                .await?
                .map(ReportId)
            else {
                return Ok(None);
            };
            let webhook =
                Webhook::player_reported(report_id, reporter_id, player_id, table_id, now);
            self.backend.post(&mut transaction, &[webhook]).await?;
            transaction.commit().await.map(|()| Some(report_id))
        })
        .await
    }

    pub async fn reports(&self, which: Reports, limit: i64) -> Result<Vec<Report>> {
        let (condition, value) = match which {
            Reports::One(report_id) => ("report_id = $1", report_id.0),
            Reports::Open(after) => (
                "resolved_at IS NULL AND report_id > $1 ORDER BY report_id",
                ReportId::to_field(after),
            ),
            Reports::Resolved(before) => (
                "resolved_at IS NOT NULL AND report_id < $1 ORDER BY report_id DESC",
                before.map_or(i64::MAX, |id| id.0),
            ),
            Reports::MadeBy(player_id) => ("reporter_id = $1 ORDER BY report_id DESC", player_id.0),
        };
        let name = |column| {
            format!(
                "coalesce((SELECT name FROM players WHERE players.player_id = reports.{column}), '{ERASED_NAME}')"
            )
        };
        let query = sqlx::query_as::<_, Row>(AssertSqlSafe(format!(
            "SELECT report_id, reporter_id, {}, player_id, {}, table_id, reason, evidence, created_at, \
             resolved_at, resolution FROM reports WHERE {condition} LIMIT $2",
            name("reporter_id"),
            name("player_id"),
        )));
        let rows = bounded(query.bind(value).bind(limit).fetch_all(&self.reader())).await?;
        let report = |row: Row| {
            Ok(Report {
                report_id: row.0,
                reporter_id: row.1,
                reporter_name: row.2,
                player_id: row.3,
                player_name: row.4,
                table_id: TableId::from_field(row.5).map(|id| id.0),
                reason: row.6,
                evidence: PlayedTable::decode(&row.7[..])?.chat,
                create_time: Some(timestamp(row.8)),
                resolve_time: row.9.map(timestamp),
                resolution: row.10,
            })
        };
        rows.into_iter().map(report).collect()
    }

    pub async fn resolve_report(
        &self,
        report_id: ReportId,
        resolution: &str,
        now: Millis,
    ) -> Result<()> {
        let update = sqlx::query(
            "UPDATE reports SET resolved_at = coalesce(resolved_at, $3), resolution = $2 WHERE report_id = $1",
        );
        let update = update.bind(report_id.0).bind(resolution).bind(now);
        bounded(update.execute(&self.writer())).await.map(drop)
    }
}
