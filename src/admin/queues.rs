//! The commands about reports, webhooks, faults and the audit log. A list is lines of JSON, in the
//! form that the AdminService gives.

use croupier_lobby::operator::Operations;
use croupier_proto::{PlayerId, TableId, v1::*};

use super::{ACTOR, json_line, player_id, table_id};

const ROWS_SHOWN: u32 = 200;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Print the oldest open reports
    Reports {
        /// Print the latest resolved ones instead
        #[arg(long)]
        resolved: bool,
    },
    /// Take a report off the queue
    Resolve {
        /// As `admin reports` shows it
        report_id: i64,
        /// What was done about it
        #[arg(default_value = "")]
        resolution: String,
    },
    /// Print the latest webhooks
    Deliveries {
        /// Only those that are pending, delivered or failed
        #[arg(long, value_parser = delivery_state)]
        state: Option<DeliveryState>,
    },
    /// Send a webhook again
    Retry {
        /// As `admin deliveries` shows it
        delivery_id: i64,
    },
    /// Print the latest failures of games' code
    Faults,
    /// Print the latest entries of the audit log
    Audit {
        /// Only those about this player
        #[arg(long, value_name = "PLAYER_ID", value_parser = player_id)]
        player: Option<PlayerId>,
        /// Only those about this table
        #[arg(long, value_name = "TABLE_ID", value_parser = table_id)]
        table: Option<TableId>,
    },
}

fn delivery_state(text: &str) -> Result<DeliveryState, &'static str> {
    let name = format!("DELIVERY_STATE_{}", text.trim().to_uppercase());
    DeliveryState::from_str_name(&name).ok_or("it must be pending, delivered or failed")
}

fn lines(type_name: &str, rows: &[impl prost::Message]) -> anyhow::Result<Vec<String>> {
    rows.iter().map(|row| json_line(type_name, row)).collect()
}

pub async fn run(command: Command, operations: &Operations) -> anyhow::Result<Vec<String>> {
    let (page_size, page_token) = (ROWS_SHOWN, String::new());
    match command {
        Command::Reports { resolved } => {
            let request = ListReportsRequest {
                resolved,
                page_size,
                page_token,
            };
            lines(
                "Report",
                &operations.list_reports(&ACTOR, request).await?.reports,
            )
        }
        Command::Resolve {
            report_id,
            resolution,
        } => {
            operations
                .resolve_report(
                    &ACTOR,
                    ResolveReportRequest {
                        report_id,
                        resolution,
                    },
                )
                .await?;
            Ok(vec![format!("report {report_id} is resolved")])
        }
        Command::Deliveries { state } => {
            let request = ListDeliveriesRequest {
                state: state.unwrap_or_default().into(),
                page_size,
                page_token,
            };
            lines(
                "Delivery",
                &operations
                    .list_deliveries(&ACTOR, request)
                    .await?
                    .deliveries,
            )
        }
        Command::Retry { delivery_id } => {
            operations
                .retry_delivery(&ACTOR, RetryDeliveryRequest { delivery_id })
                .await?;
            Ok(vec![format!("delivery {delivery_id} is due now")])
        }
        Command::Faults => {
            let request = ListFaultsRequest {
                page_size,
                page_token,
            };
            lines(
                "GameFault",
                &operations.list_faults(&ACTOR, request).await?.faults,
            )
        }
        Command::Audit { player, table } => {
            let (player_id, table_id) = (player.map(|id| id.0), table.map(|id| id.0));
            let request = ListAuditEntriesRequest {
                player_id,
                table_id,
                page_size,
                page_token,
            };
            lines(
                "AuditEntry",
                &operations
                    .list_audit_entries(&ACTOR, request)
                    .await?
                    .entries,
            )
        }
    }
}
