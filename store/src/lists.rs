//! Binding many values to one parameter, so that a batch takes one statement whatever its size.
//!
//! sqlx's `Any` driver binds no arrays, so each list travels as text.

use std::fmt::{Display, Write};

use crate::Backend;

impl Backend {
    /// The SQL that tests the expression before it against the [`Self::list`] bound to `$1`.
    pub(crate) fn in_list(self) -> &'static str {
        match self {
            Self::Postgres => "= ANY(CAST($1 AS BIGINT[]))",
            Self::Sqlite => "IN (SELECT value FROM json_each($1))",
        }
    }

    /// An array for PostgreSQL, and JSON for SQLite. The items are written as they are.
    pub(crate) fn list(self, items: impl IntoIterator<Item = impl Display>) -> String {
        let mut joined = String::new();
        for item in items {
            let _ = write!(joined, "{item},");
        }
        let joined = joined.trim_end_matches(',');
        match self {
            Self::Postgres => format!("{{{joined}}}"),
            Self::Sqlite => format!("[{joined}]"),
        }
    }

    /// The SQL that tests the expression before it against the [`Self::byte_list`] bound to `$1`.
    pub(crate) fn in_byte_list(self) -> &'static str {
        match self {
            Self::Postgres => "= ANY(CAST($1 AS BYTEA[]))",
            Self::Sqlite => "IN (SELECT unhex(value) FROM json_each($1))",
        }
    }

    pub(crate) fn byte_list(self, items: &[impl AsRef<[u8]>]) -> String {
        let prefix = match self {
            Self::Postgres => r"\\x",
            Self::Sqlite => "",
        };
        self.list(items.iter().map(|bytes| {
            let halves = bytes
                .as_ref()
                .iter()
                .flat_map(|byte| [byte >> 4, byte & 15]);
            let digits = halves.map(|half| char::from(b"0123456789abcdef"[usize::from(half)]));
            format!("\"{prefix}{}\"", digits.collect::<String>())
        }))
    }

    /// A `WITH` clause that makes a table `batch` of the [`integer_rows`] bound to `$1`.
    pub(crate) fn with_batch(self, columns: &[&str]) -> String {
        let column = |(index, name)| format!("CAST(value->>{index} AS BIGINT) AS {name}");
        let columns: Vec<String> = columns.iter().enumerate().map(column).collect();
        let (columns, rows) = (columns.join(", "), self.json_items(1));
        format!("WITH batch AS MATERIALIZED (SELECT {columns} FROM {rows})")
    }

    /// A table with a column `value`, of the items of the JSON array that is bound to a parameter.
    pub(crate) fn json_items(self, parameter: usize) -> String {
        match self {
            Self::Postgres => format!("json_array_elements(CAST(${parameter} AS JSON))"),
            Self::Sqlite => format!("json_each(${parameter})"),
        }
    }

    /// The SQL that follows `FROM batch` to look up `columns` for each of its rows. On both back
    /// ends it makes the batch the outer loop, whatever the planner estimates.
    pub(crate) fn for_each_row(self, columns: &str, table_and_condition: &str) -> String {
        match self {
            Self::Postgres => format!(
                "CROSS JOIN LATERAL (SELECT {columns} FROM {table_and_condition} OFFSET 0) AS found"
            ),
            Self::Sqlite => format!("CROSS JOIN {table_and_condition}"),
        }
    }
}

/// As JSON, for [`Backend::with_batch`].
pub(crate) fn integer_rows<const N: usize>(rows: impl IntoIterator<Item = [i64; N]>) -> String {
    format!("{:?}", Vec::from_iter(rows))
}
