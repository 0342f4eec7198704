//! The statements for one table. They are made of quoted names alone: values travel apart.

use arrow_schema::{DataType, Field, Schema, TimeUnit};
use postgres_protocol::escape::{escape_identifier, escape_literal};
use pz_github_core::ColumnInfo;

use crate::destination::{REPO_ID, SYNCED_AT};
use crate::text::is_json;
use crate::{Error, Result, TableSpec};

/// The temporary table that rows are copied to.
pub(super) const STAGE: &str = "pg_temp.pz_github_stage";
/// Text in these columns is known to fit in an entry of an index.
const SHORT_TEXTS: [&str; 5] = ["kind", "owner", "repo", "sha", "_id"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Type {
    Integer,
    Bigint,
    Double,
    Boolean,
    Text,
    Jsonb,
    Timestamptz,
}

impl Type {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Integer => "integer",
            Self::Bigint => "bigint",
            Self::Double => "double precision",
            Self::Boolean => "boolean",
            Self::Text => "text",
            Self::Jsonb => "jsonb",
            Self::Timestamptz => "timestamptz",
        }
    }
}

pub(super) fn name(name: &str) -> String {
    escape_identifier(name)
}

fn list<T>(
    items: impl IntoIterator<Item = T>,
    between: &str,
    each: impl Fn(T) -> String,
) -> String {
    Vec::from_iter(items.into_iter().map(each)).join(between)
}

pub(super) struct Statements {
    pub(super) spec: TableSpec,
    /// Quoted, with its schema.
    pub(super) table: String,
}

impl Statements {
    pub(super) fn types(&self, schema: &Schema) -> Result<Vec<Type>> {
        schema.fields().iter().map(|field| self.type_of(field)).collect()
    }

    pub(super) fn type_of(&self, field: &Field) -> Result<Type> {
        Ok(match field.data_type() {
            DataType::Int32 => Type::Integer,
            DataType::Int64 => Type::Bigint,
            DataType::Float64 => Type::Double,
            DataType::Boolean => Type::Boolean,
            DataType::Utf8 if is_json(self.spec.kind, field.name()) => Type::Jsonb,
            DataType::Utf8 => Type::Text,
            DataType::Timestamp(TimeUnit::Microsecond, _) => Type::Timestamptz,
            other => return Err(Error::Storage(format!("{} cannot hold {other}", self.table))),
        })
    }

    /// Its whole row is its identity in replication, without which a published table refuses changes.
    pub(super) fn create(&self, schema: &Schema) -> Result<String> {
        let table = &self.table;
        let mut text =
            format!("create table {table} (); alter table {table} replica identity full;");
        for field in schema.fields() {
            text += &self.add_column(field)?;
        }
        if let Some(kind) = self.spec.kind {
            text += &format!("comment on table {table} is {};", escape_literal(kind.summary()));
        }
        let key = self.unique(schema)?;
        text += &format!("create unique index on {table} ({key}) nulls not distinct;");
        // A parent's children are looked up at every commit.
        let parent = self.spec.kind.and_then(|kind| kind.parent_column());
        if let Some(parent) = parent.filter(|it| self.spec.key.first() != Some(it)) {
            text += &format!("create index on {table} ({REPO_ID}, {});", name(parent));
        }
        Ok(text)
    }

    pub(super) fn add_column(&self, field: &Field) -> Result<String> {
        let (table, column) = (&self.table, name(field.name()));
        let mut text = format!("alter table {table} add {column} {};", self.type_of(field)?.name());
        if let Some(ColumnInfo { path, note, .. }) = self.info(field) {
            let parts =
                path.map(|path| format!("GitHub's {path}")).into_iter().chain(note.map(Into::into));
            let comment = escape_literal(&list(parts, ": ", |it| it));
            text += &format!("comment on column {table}.{column} is {comment};");
        }
        Ok(text)
    }

    pub(super) fn create_stage(&self, schema: &Schema) -> Result<String> {
        let columns = schema.fields().iter().zip(self.types(schema)?);
        let columns =
            list(columns, ", ", |(field, it)| format!("{} {}", name(field.name()), it.name()));
        Ok(format!("create table {STAGE} ({columns})"))
    }

    /// Removes the staged keys. Only `=` can use the index, so it is used where no key `has_null`.
    pub(super) fn delete(
        &self,
        schema: &Schema,
        has_null: impl Fn(&str) -> bool,
    ) -> Result<String> {
        let is_same = |column| {
            let operator = if has_null(column) { "is not distinct from" } else { "=" };
            let [old, new] = ["stored.", "staged."].map(|row| self.indexed(schema, row, column));
            Ok(format!("{} {operator} {}", old?, new?))
        };
        let conditions =
            self.spec.identity().into_iter().map(is_same).collect::<Result<Vec<_>>>()?;
        let conditions = conditions.join(" and ");
        Ok(self.counted(&format!(
            "delete from {} stored using {STAGE} staged where {conditions}",
            self.table
        )))
    }

    pub(super) fn upsert(&self, schema: &Schema) -> Result<String> {
        let columns = || schema.fields().iter().map(|field| field.name().as_str());
        let compared = |row: &str| {
            list(columns().filter(|it| *it != SYNCED_AT), ", ", |it| format!("{row}.{}", name(it)))
        };
        Ok(self.counted(&format!(
            "insert into {} as stored ({}) select * from {STAGE} on conflict ({}) do update set {} \
             where row({}) is distinct from row({})",
            self.table,
            list(columns(), ", ", name),
            self.unique(schema)?,
            list(columns(), ", ", |it| format!("{0} = excluded.{0}", name(it))),
            compared("stored"),
            compared("excluded"),
        )))
    }

    /// Gives each repository with its number of rows.
    pub(super) fn count(&self) -> String {
        format!("select {}, count(*) from {} stored group by 1", self.repository(), self.table)
    }

    /// In the forms that [`super::values::decode`] takes.
    pub(super) fn select(&self, schema: &Schema) -> Result<String> {
        let columns = schema.fields().iter().map(|it| name(it.name())).zip(self.types(schema)?);
        let columns = list(columns, ", ", |(column, sql_type)| match sql_type {
            Type::Jsonb => format!("{column}::text"),
            Type::Timestamptz => format!("(extract(epoch from {column}) * 1000000)::bigint"),
            _ => column,
        });
        Ok(format!("select {columns} from {}", self.table))
    }

    /// Gives each repository, how many of its rows the statement met, and how many of those are new.
    fn counted(&self, statement: &str) -> String {
        format!(
            "with met (id, is_new) as ({statement} returning {}, stored.xmax = 0) \
             select id, count(*), count(*) filter (where is_new) from met group by id",
            self.repository()
        )
    }

    fn repository(&self) -> &'static str {
        if self.spec.is_by_repository { "stored.repo_id" } else { "null::bigint" }
    }

    fn unique(&self, schema: &Schema) -> Result<String> {
        let columns = self.spec.identity().into_iter().map(|it| self.indexed(schema, "", it));
        Ok(columns.collect::<Result<Vec<_>>>()?.join(", "))
    }

    /// A column as the unique index has it. An entry holds 2,704 bytes, and a path can be longer.
    fn indexed(&self, schema: &Schema, row: &str, column: &str) -> Result<String> {
        let (value, field) = (format!("{row}{}", name(column)), schema.field_with_name(column)?);
        match self.type_of(field)? == Type::Text
            && !SHORT_TEXTS.iter().any(|it| column.ends_with(it))
        {
            true => Ok(format!(r"sha256(decode(replace({value}, E'\\', E'\\\\'), 'escape'))")),
            false => Ok(value),
        }
    }

    fn info(&self, field: &Field) -> Option<ColumnInfo> {
        self.spec.kind?.columns().find(|column| column.name == field.name())
    }
}
