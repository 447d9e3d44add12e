//! A row of a table's history: one step in `steps`, or a compressed run of them in `packs`.

use std::io::Read;

use croupier_proto::{
    EncodedStep, TableId,
    stored::{Step, Steps},
};
use prost::Message;

use crate::{
    Error, Result,
    insert::{Column, Insert},
};

/// The tables that hold the rows. They have the same columns.
pub(crate) const SOURCES: [&str; 2] = ["packs", "steps"];
/// The tag of [`Steps::packed`], with which the `events` of a packed row begins.
pub(crate) const PACKED_TAG: &[u8] = &[0x12];
const COMPRESSION_LEVEL: i32 = 3;
const MAX_PACK_BYTES: u64 = 1 << 30;

/// The select list for [`HistoryRow::from`]. Its first column tells the rows of a batch apart.
pub(crate) fn columns(first: &str, state: &str) -> String {
    format!(
        "CAST({first} AS BIGINT), next_index, number, CAST(is_difference AS BIGINT), events, {state}"
    )
}

pub(crate) type Columns = (i64, i64, i64, i64, Vec<u8>, Option<Vec<u8>>);

#[derive(Clone, PartialEq, Eq)]
pub(crate) struct HistoryRow {
    /// This and `number` are those of its last step.
    pub next_index: i64,
    pub number: i64,
    /// Never set for a packed run, since a run begins with a whole state.
    pub is_difference: bool,
    /// A [`Steps`], packed or not.
    pub events: Vec<u8>,
    /// The step's state or difference, or a packed [`Steps`] with those of the run. `None` if it has not
    /// been read, and in format 1.
    pub state: Option<Vec<u8>>,
}

impl From<Columns> for HistoryRow {
    fn from((_, next_index, number, is_difference, events, state): Columns) -> Self {
        Self {
            next_index,
            number,
            is_difference: is_difference != 0,
            events,
            state: state.filter(|state| !state.is_empty()),
        }
    }
}

impl HistoryRow {
    pub fn single(number: i64, step: &EncodedStep) -> Self {
        Self {
            next_index: step.next_index as i64,
            number,
            is_difference: step.is_difference,
            events: step.to_row(number),
            state: Some(step.state.to_vec()),
        }
    }

    /// `last` is the row of the run's last step.
    pub fn packed(last: &Self, mut steps: Vec<Step>) -> Result<Self> {
        let states = steps.iter_mut().map(|step| Step {
            state: std::mem::take(&mut step.state),
            difference: std::mem::take(&mut step.difference),
            ..Step::default()
        });
        Ok(Self {
            next_index: last.next_index,
            number: last.number,
            is_difference: false,
            state: Some(compress(states.collect())?),
            events: compress(steps)?,
        })
    }

    pub fn is_packed(&self) -> bool {
        self.events.starts_with(PACKED_TAG)
    }

    pub fn size(&self) -> usize {
        self.events.len() + self.state.as_ref().map_or(0, Vec::len)
    }

    pub fn steps(&self) -> Result<Vec<Step>> {
        let mut steps = decode(&self.events)?;
        match (&self.state, &mut steps[..]) {
            (None, _) => {}
            (Some(states), steps) if self.is_packed() => {
                for (step, stored) in steps.iter_mut().zip(decode(states)?) {
                    (step.state, step.difference) = (stored.state, stored.difference);
                }
            }
            (Some(state), [step]) => self.state_field(step).clone_from(state),
            _ => return Err(Error::Corrupt("a row has lost its step".into())),
        }
        Ok(steps)
    }

    /// The step of a row that is not packed, without what `events` holds.
    pub fn state_alone(&self) -> Option<Step> {
        let mut step = Step::default();
        *self.state_field(&mut step) = self.state.clone().filter(|_| !self.is_packed())?;
        Some(step)
    }

    fn state_field<'s>(&self, step: &'s mut Step) -> &'s mut Vec<u8> {
        match self.is_difference {
            true => &mut step.difference,
            false => &mut step.state,
        }
    }
}

/// Groups rows by their first column, which is a position in the batch, and sorts each group by step.
pub(crate) fn by_place(rows: Vec<Columns>, places: usize) -> Vec<Vec<HistoryRow>> {
    let mut found = vec![Vec::<HistoryRow>::new(); places];
    for row in rows {
        found[row.0 as usize].push(row.into());
    }
    for rows in &mut found {
        rows.sort_by_key(|row| row.number);
    }
    found
}

pub(crate) fn steps(rows: &[HistoryRow]) -> Result<Vec<Step>> {
    let steps: Result<Vec<_>> = rows.iter().map(HistoryRow::steps).collect();
    Ok(steps?.into_iter().flatten().collect())
}

pub(crate) fn decode(data: &[u8]) -> Result<Vec<Step>> {
    let Steps { steps, packed, .. } = Steps::decode(data)?;
    if packed.is_empty() {
        return Ok(steps);
    }
    let mut plain = Vec::new();
    zstd::Decoder::with_buffer(&packed[..])
        .and_then(|decoder| decoder.take(MAX_PACK_BYTES).read_to_end(&mut plain))
        .map_err(|cause| Error::Corrupt(cause.to_string()))?;
    Ok(Steps::decode(&plain[..])?.steps)
}

fn compress(steps: Vec<Step>) -> Result<Vec<u8>> {
    let plain = Steps {
        steps,
        ..Steps::default()
    };
    let packed = zstd::bulk::Compressor::new(COMPRESSION_LEVEL).and_then(|mut compressor| {
        compressor.include_checksum(true)?;
        compressor.compress(&plain.encode_to_vec())
    });
    let row = Steps {
        packed: packed.map_err(|cause| Error::Corrupt(cause.to_string()))?,
        ..Steps::default()
    };
    Ok(row.encode_to_vec())
}

/// The inserts of these rows: the packed ones into `packs`, and the others into `steps`.
pub(crate) fn inserts(rows: impl Iterator<Item = (TableId, HistoryRow)>) -> [Insert; 2] {
    let (packs, steps) = rows.partition(|(_, row)| row.is_packed());
    [
        insert(
            "packs (table_id, next_index, number, is_difference, events, state)",
            packs,
        ),
        insert(
            "steps (table_id, next_index, number, is_difference, events, state)",
            steps,
        ),
    ]
}

fn insert(table: &'static str, rows: Vec<(TableId, HistoryRow)>) -> Insert {
    let count = rows.len();
    let mut columns = vec![
        Column::integers(rows.iter().map(|(table_id, _)| table_id.0)),
        Column::integers(rows.iter().map(|(_, row)| row.next_index)),
        Column::integers(rows.iter().map(|(_, row)| row.number)),
        Column::integers(rows.iter().map(|(_, row)| row.is_difference.into())),
    ];
    let bytes = rows
        .into_iter()
        .map(|(_, row)| (row.events, row.state.unwrap_or_default()));
    let (events, states) = bytes.unzip();
    columns.extend([Column::Bytes(events), Column::Bytes(states)]);
    Insert {
        table,
        rows: count,
        columns,
        on_conflict: "",
    }
}
