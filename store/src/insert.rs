//! Inserting many rows at once: as arrays in one PostgreSQL statement, or as lists of values.

use std::{
    fmt::Write,
    mem::{replace, take},
};

use sqlx::{AnyConnection, Arguments, AssertSqlSafe, Database, Postgres, postgres::PgArguments};

use crate::Backend;

/// Statements are kept short, since SQLite looks up each parameter by walking a list of them all.
const ROWS_PER_STATEMENT: usize = 32;

pub enum Column {
    Integer(Vec<Option<i64>>),
    Text(Vec<String>),
    Bytes(Vec<Vec<u8>>),
}

impl Column {
    pub fn integers(values: impl Iterator<Item = i64>) -> Self {
        Self::Integer(values.map(Some).collect())
    }
}

pub struct Insert {
    /// The table and the names of its columns, as in `aborts (table_id, reason)`.
    pub table: &'static str,
    pub rows: usize,
    pub columns: Vec<Column>,
    pub on_conflict: &'static str,
}

impl Insert {
    /// Appends this insert to a `WITH` list, for the rows whose first column, `table_id`, meets `condition`.
    pub fn append_with_arrays(
        &self,
        condition: &str,
        sql: &mut String,
        arguments: &mut PgArguments,
    ) -> sqlx::Result<()> {
        let Self {
            table, on_conflict, ..
        } = self;
        // In a select list, `unnest` streams. After `FROM` it would first store each array's items.
        let name = arguments.len();
        let _ = write!(
            sql,
            ", insert_{name} AS (INSERT INTO {table} SELECT * FROM (SELECT "
        );
        for column in &self.columns {
            match column {
                Column::Integer(values) => arguments.add(values),
                Column::Text(values) => arguments.add(values),
                Column::Bytes(values) => arguments.add(values),
            }
            .map_err(sqlx::Error::Encode)?;
            let _ = write!(sql, "unnest(${}),", arguments.len());
        }
        sql.pop();
        let _ = write!(
            sql,
            ") AS batch (table_id) WHERE {condition} {on_conflict})"
        );
        Ok(())
    }

    /// Gives the start of a statement that inserts the first row alone, up to its `FROM`.
    pub fn select_first_row(&self, arguments: &mut PgArguments) -> sqlx::Result<String> {
        let mut sql = format!("INSERT INTO {} SELECT ", self.table);
        for column in &self.columns {
            match column {
                Column::Integer(values) => arguments.add(values[0]),
                Column::Text(values) => arguments.add(&values[0]),
                Column::Bytes(values) => arguments.add(&values[0]),
            }
            .map_err(sqlx::Error::Encode)?;
            let _ = write!(sql, "${},", arguments.len());
        }
        sql.pop();
        Ok(sql)
    }

    /// On PostgreSQL it takes one round trip, however many rows there are.
    pub async fn run(self, connection: &mut AnyConnection) -> sqlx::Result<()> {
        match connection.backend_name() {
            _ if self.rows == 0 => Ok(()),
            Postgres::NAME => self.run_with_lists(connection).await,
            _ => self.run_with_values(connection).await,
        }
    }

    /// sqlx's `Any` driver binds no arrays, so each column travels as text. Bytes would be slow to
    /// parse as text. So a column of bytes is joined into one parameter, and two arrays give each
    /// value's start and length.
    async fn run_with_lists(self, connection: &mut AnyConnection) -> sqlx::Result<()> {
        let (mut lists, mut blobs, mut values) = (Vec::new(), Vec::new(), Vec::new());
        let backend = Backend::Postgres;
        for column in &self.columns {
            let next = lists.len() + 1;
            match column {
                Column::Integer(items) => {
                    let text = |item: &Option<i64>| item.map_or("NULL".into(), |n| n.to_string());
                    lists.push(("BIGINT", backend.list(items.iter().map(text))));
                }
                Column::Text(items) => {
                    let escaped = |text: &String| text.replace('\\', r"\\").replace('"', "\\\"");
                    let quoted = items.iter().map(|text| format!("\"{}\"", escaped(text)));
                    lists.push(("TEXT", backend.list(quoted)));
                }
                Column::Bytes(items) => {
                    let lengths = || items.iter().map(Vec::len);
                    let starts = lengths().scan(1, |at, length| Some(replace(at, *at + length)));
                    lists.extend([
                        ("INT", backend.list(starts)),
                        ("INT", backend.list(lengths())),
                    ]);
                    blobs.push(items.concat());
                    values.push(format!("substr(${}, c{next}, c{})", blobs.len(), next + 1));
                    continue;
                }
            }
            values.push(format!("c{next}"));
        }
        let casts = (blobs.len() + 1..).zip(&lists);
        let casts = casts.map(|(number, (kind, _))| format!("CAST(${number} AS {kind}[])"));
        let names = (1..=lists.len()).map(|number| format!("c{number}"));
        let sql = format!(
            "INSERT INTO {} SELECT {} FROM unnest({}) AS batch ({}) {}",
            self.table,
            values.join(", "),
            Vec::from_iter(casts).join(", "),
            Vec::from_iter(names).join(", "),
            self.on_conflict,
        );
        let query = (blobs.into_iter()).fold(sqlx::query(AssertSqlSafe(sql)), |q, it| q.bind(it));
        let query = lists.into_iter().fold(query, |q, (_, list)| q.bind(list));
        query.execute(connection).await.map(drop)
    }

    async fn run_with_values(mut self, connection: &mut AnyConnection) -> sqlx::Result<()> {
        let mut done = 0;
        while done < self.rows {
            // Powers of two keep the number of prepared statements small.
            let count = 1 << (self.rows - done).min(ROWS_PER_STATEMENT).ilog2();
            let mut query = sqlx::query(AssertSqlSafe(self.values_statement(count)));
            for row in done..done + count {
                for column in &mut self.columns {
                    query = match column {
                        Column::Integer(values) => query.bind(values[row]),
                        Column::Text(values) => query.bind(take(&mut values[row])),
                        Column::Bytes(values) => query.bind(take(&mut values[row])),
                    };
                }
            }
            query.execute(&mut *connection).await?;
            done += count;
        }
        Ok(())
    }

    fn values_statement(&self, rows: usize) -> String {
        let width = self.columns.len();
        let mut sql = format!("INSERT INTO {} VALUES ", self.table);
        for cell in 0..rows * width {
            let separator = match cell {
                0 => "(",
                _ if cell % width == 0 => "),(",
                _ => ",",
            };
            let _ = write!(sql, "{separator}${}", cell + 1);
        }
        format!("{sql}) {}", self.on_conflict)
    }
}
