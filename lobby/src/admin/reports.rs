//! The queue of players' reports.

use croupier_proto::{PlayerId, Refusal, ReportId, time, v1::*};
use croupier_store::reports::Reports;

use super::{Actor, Entry, MAX_REASON_CHARS, Operations};
use crate::{page::Page, text};

impl Operations {
    pub async fn list_reports(
        &self,
        actor: &Actor,
        request: ListReportsRequest,
    ) -> Result<ListReportsResponse, Refusal> {
        let page = Page::new(request.page_size, &request.page_token)?;
        let last = page.after.map(|[id]| ReportId(id));
        let which = if request.resolved {
            Reports::Resolved(last)
        } else {
            Reports::Open(last)
        };
        let mut reports = self.store.reports(which, page.limit()).await?;
        let next_page_token = page.finish(&mut reports, |report| [report.report_id]);
        // A report holds chat, which may be from a private table or a team.
        if !reports.is_empty() {
            let ids = Vec::from_iter(reports.iter().map(|report| report.report_id.to_string()));
            let entry = Entry::new("ListReports").detail(format!("reports {}", ids.join(", ")));
            self.audit(actor, entry).await?;
        }
        Ok(ListReportsResponse {
            reports,
            next_page_token,
        })
    }

    pub async fn resolve_report(
        &self,
        actor: &Actor,
        request: ResolveReportRequest,
    ) -> Result<ResolveReportResponse, Refusal> {
        let report_id = ReportId(request.report_id);
        let resolution = text::line("resolution", &request.resolution, MAX_REASON_CHARS)?;
        let unknown = || Refusal::not_found("report_id", format!("there is no report {report_id}"));
        let report = self
            .store
            .reports(Reports::One(report_id), 1)
            .await?
            .pop()
            .ok_or_else(unknown)?;
        // The resolution may name either player, so it stays with the report, where erasing them finds it.
        let entry = Entry::new("ResolveReport").player(PlayerId(report.player_id));
        let resolve = self
            .store
            .resolve_report(report_id, &resolution, time::now());
        self.audited(actor, entry.detail(format!("report {report_id}")), resolve)
            .await?;
        Ok(ResolveReportResponse {})
    }
}
