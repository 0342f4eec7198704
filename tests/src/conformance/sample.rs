//! A small table of children, and ways to write and read it.

use std::sync::Arc;

use arrow_array::{ArrayRef, Int64Array, RecordBatch, StringArray};
use arrow_cast::display::{ArrayFormatter, FormatOptions};
use arrow_schema::{DataType, Field, Schema, SchemaRef, TimeUnit};
use pz_github_core::Kind;
use pz_github_sync::{ChangeSet, Destination, Scope, Table, TableSpec, TableState};
use serde_json::json;

use super::Place;

pub(super) const COLUMNS: [&str; 5] = ["repo", "repo_id", "number", "name", "body"];
pub(super) const LOCATOR: [&str; 3] = ["repo_id", "number", "name"];
/// Stands for null in a row's text.
const NULL: &str = "~";

pub(super) fn spec() -> TableSpec {
    let mut spec = TableSpec::of(Kind::named("pulls/reviews").unwrap());
    (spec.name, spec.kind) = ("code-scanning_alerts".to_owned(), None);
    (spec.key, spec.anchor) = (&["number", "name"], Some("number"));
    spec
}

/// A column's type follows from its name.
pub(super) fn schema(columns: &[&str]) -> SchemaRef {
    let field = |name: &&str| {
        let data_type = match *name {
            "repo_id" | "size" => DataType::Int64,
            "number" => DataType::Int32,
            "share" => DataType::Float64,
            "is_open" => DataType::Boolean,
            "_synced_at" | "closed_at" => {
                DataType::Timestamp(TimeUnit::Microsecond, Some("+00:00".into()))
            }
            _ => DataType::Utf8,
        };
        Field::new(*name, data_type, true)
    };
    Arc::new(Schema::new(Vec::from_iter(columns.iter().map(field))))
}

/// Each row has its values between `|`. A time is in microseconds.
pub(super) fn batch(columns: &[&str], rows: &[impl AsRef<str>]) -> RecordBatch {
    let schema = schema(columns);
    let column = |(index, field): (usize, &Arc<Field>)| {
        let cells =
            rows.iter().map(|row| row.as_ref().split('|').nth(index).filter(|it| *it != NULL));
        let values: ArrayRef = match field.data_type() {
            DataType::Timestamp(..) => {
                Arc::new(Int64Array::from_iter(cells.map(|it| it.map(|it| it.parse().unwrap()))))
            }
            _ => Arc::new(StringArray::from_iter(cells)),
        };
        arrow_cast::cast(&values, field.data_type()).unwrap()
    };
    let columns = schema.fields().iter().enumerate().map(column).collect();
    RecordBatch::try_new(schema, columns).unwrap()
}

/// In the form that [`batch`] takes, sorted.
pub(super) fn scan(table: &dyn Table, scope: &Scope, columns: &[&str]) -> Vec<String> {
    let (options, mut rows) = (FormatOptions::new().with_null(NULL), Vec::new());
    for batch in table.scan(scope, columns).unwrap().map(Result::unwrap) {
        assert_eq!(batch.schema().fields(), schema(columns).fields());
        let plain = |column: &ArrayRef| match column.data_type() {
            DataType::Timestamp(..) => arrow_cast::cast(column, &DataType::Int64).unwrap(),
            _ => column.clone(),
        };
        let columns = Vec::from_iter(batch.columns().iter().map(plain));
        let cells = columns.iter().map(|it| ArrayFormatter::try_new(it, &options).unwrap());
        let cells = Vec::from_iter(cells);
        let row = |row| Vec::from_iter(cells.iter().map(|it| it.value(row).to_string())).join("|");
        rows.extend((0..batch.num_rows()).map(row));
    }
    rows.sort();
    rows
}

/// A state that can be told from others.
pub(super) fn marked(state: &TableState, mark: &str) -> TableState {
    let mut state = json!(state);
    state["feeds"]["acme/*"] = json!({"token": mark});
    serde_json::from_value(state).unwrap()
}

pub(super) fn mark(table: &dyn Table) -> String {
    json!(table.state())["feeds"]["acme/*"]["token"].as_str().unwrap_or_default().to_owned()
}

/// A writer with its table.
pub(super) struct Sample<'a> {
    pub(super) table: Box<dyn Table>,
    pub(super) destination: Box<dyn Destination>,
    pub(super) columns: Vec<&'static str>,
    spec: TableSpec,
    place: Place<'a>,
}

impl<'a> Sample<'a> {
    pub(super) fn new(place: Place<'a>) -> Self {
        Self::of(place, spec(), &COLUMNS)
    }

    pub(super) fn of(place: Place<'a>, spec: TableSpec, columns: &[&'static str]) -> Self {
        let destination = place();
        destination.lock().unwrap();
        destination.save_config(&Default::default()).unwrap();
        let table = destination.table(&spec).unwrap();
        let mut sample = Self { table, destination, columns: Vec::new(), spec, place };
        sample.evolve(columns);
        sample
    }

    pub(super) fn evolve(&mut self, columns: &[&'static str]) {
        self.table.evolve(schema(columns)).unwrap();
        self.columns = columns.to_vec();
    }

    pub(super) fn changes(&self, deletes: &[&str], upserts: &[&str]) -> ChangeSet {
        let mut changes = ChangeSet::default();
        changes.deletes.extend((!deletes.is_empty()).then(|| batch(&self.spec.locator(), deletes)));
        changes.upserts.extend((!upserts.is_empty()).then(|| batch(&self.columns, upserts)));
        changes
    }

    /// Gives the rows added, changed and removed.
    #[track_caller]
    pub(super) fn commit(&mut self, changes: ChangeSet) -> [u64; 3] {
        let state = self.table.state().clone();
        self.commit_with(changes, state)
    }

    #[track_caller]
    pub(super) fn commit_with(&mut self, changes: ChangeSet, mut state: TableState) -> [u64; 3] {
        let committed = self.table.commit(changes, &mut state).unwrap();
        assert!(*self.table.state() == state);
        [committed.added, committed.changed, committed.removed]
    }

    #[track_caller]
    pub(super) fn write(&mut self, deletes: &[&str], upserts: &[&str]) -> [u64; 3] {
        self.commit(self.changes(deletes, upserts))
    }

    /// As a process that takes no lock finds it.
    pub(super) fn reopened(&self) -> Box<dyn Table> {
        (self.place)().table(&self.spec).unwrap()
    }

    /// The writer and a new reader have these rows, the same state, and the true counts.
    #[track_caller]
    pub(super) fn holds(&self, rows: &[&str]) {
        let mut rows = rows.to_vec();
        rows.sort_unstable();
        for table in [&*self.table, &*self.reopened()] {
            assert_eq!(table.schema().unwrap().fields(), schema(&self.columns).fields());
            assert_eq!(scan(table, &Scope::default(), &self.columns), rows);
            assert!(table.state() == self.table.state());
            assert_eq!(table.losses(), []);
            for id in (1..=3).filter(|_| self.spec.is_by_repository) {
                let own = rows.iter().filter(|row| row.split('|').nth(1) == Some(&id.to_string()));
                assert_eq!(table.state().rows(id), own.count() as u64, "rows of repository {id}");
            }
        }
    }
}
