//! The kinds as ADBC's tables. A catalog is an owner and a schema is a repository. GitHub has too
//! many of them to list, and all have the same tables, so a listing names only what was asked for.

use std::sync::Arc;

use adbc_core::error::{self, Status};
use adbc_core::options::ObjectDepth;
use adbc_core::schemas::{
    COLUMN_SCHEMA, CONSTRAINT_SCHEMA, GET_OBJECTS_SCHEMA, GET_TABLE_TYPES_SCHEMA,
    OBJECTS_DB_SCHEMA_SCHEMA, TABLE_SCHEMA,
};
use arrow_array::cast::AsArray;
use arrow_array::{
    ArrayRef, Int32Array, ListArray, RecordBatch, StringArray, StructArray, new_null_array,
};
use arrow_buffer::OffsetBuffer;
use arrow_schema::{ArrowError, DataType, Field};
use pz_plugin_abi::KindInfo;
use wildmatch::WildMatchPattern;

use crate::error::error;

const TABLE_TYPE: &str = "TABLE";

type Result<T> = std::result::Result<T, ArrowError>;

pub(crate) fn types() -> Result<RecordBatch> {
    RecordBatch::try_new(GET_TABLE_TYPES_SCHEMA.clone(), vec![texts([Some(TABLE_TYPE)])])
}

/// An entity with the schema of `table`, which is a kind or already an entity.
pub(crate) fn entity(
    kinds: &[KindInfo],
    owner: Option<&str>,
    repository: Option<&str>,
    table: &str,
) -> error::Result<String> {
    let is_kind = |name: &str| kinds.iter().any(|kind| kind.name == name);
    let owner = name(owner).unwrap_or("owner");
    if is_kind(table) && table.starts_with("-/") {
        Ok(format!("{owner}/{table}"))
    } else if is_kind(table) {
        Ok(format!("{owner}/{}/{table}", name(repository).unwrap_or("repo")))
    } else if table.matches('/').count() >= 2 {
        Ok(table.to_owned())
    } else {
        let names = kinds.iter().map(|kind| kind.name.as_str()).collect::<Vec<_>>().join(", ");
        let problem = format_args!("there is no table '{table:.200}'; the tables are: {names}");
        Err(error(Status::NotFound, problem))
    }
}

/// The arguments of `AdbcConnectionGetObjects`. The names are SQL patterns.
pub(crate) struct Search<'a> {
    pub(crate) depth: ObjectDepth,
    pub(crate) owner: Option<&'a str>,
    pub(crate) repository: Option<&'a str>,
    pub(crate) kind: Option<&'a str>,
    pub(crate) table_types: Option<Vec<&'a str>>,
    pub(crate) column: Option<&'a str>,
}

impl Search<'_> {
    pub(crate) fn objects(&self, kinds: &[KindInfo]) -> Result<RecordBatch> {
        let mut catalog = vec![("catalog_name", texts([name(self.owner)]))];
        if !matches!(self.depth, ObjectDepth::Catalogs) {
            // A wildcard's tables have more columns than the kinds tell of.
            let repository = name(self.repository).filter(|name| *name != "*");
            let mut schema = vec![("db_schema_name", texts([repository]))];
            if !matches!(self.depth, ObjectDepth::Schemas) {
                let tables = self.tables(kinds)?;
                schema.push(("db_schema_tables", lists([tables.len()], tables)?));
            }
            let schemas = records(&OBJECTS_DB_SCHEMA_SCHEMA, &schema)?;
            catalog.push(("catalog_db_schemas", lists([1], schemas)?));
        }
        let catalogs = records(&DataType::Struct(GET_OBJECTS_SCHEMA.fields().clone()), &catalog)?;
        Ok(catalogs.as_struct().into())
    }

    fn tables(&self, kinds: &[KindInfo]) -> Result<ArrayRef> {
        let is_table = |wanted: &&str| wanted.eq_ignore_ascii_case(TABLE_TYPE);
        let wants_tables = self.table_types.as_ref().is_none_or(|all| all.iter().any(is_table));
        let kinds: Vec<_> =
            kinds.iter().filter(|kind| wants_tables && matches(self.kind, &kind.name)).collect();
        let mut tables = vec![
            ("table_name", texts(kinds.iter().map(|kind| Some(kind.name.as_str())))),
            ("table_type", texts(kinds.iter().map(|_| Some(TABLE_TYPE)))),
        ];
        if !matches!(self.depth, ObjectDepth::Tables) {
            tables.push(("table_columns", self.columns(&kinds)?));
            tables.push(("table_constraints", self.keys(&kinds)?));
        }
        records(&TABLE_SCHEMA, &tables)
    }

    fn columns(&self, kinds: &[&KindInfo]) -> Result<ArrayRef> {
        let found: Vec<Vec<_>> = (kinds.iter())
            .map(|kind| (1..).zip(kind.columns.iter().filter(|column| !column.opt_in)))
            .map(|columns| columns.filter(|(_, it)| matches(self.column, &it.name)).collect())
            .collect();
        let all = || found.iter().flatten();
        let positions = Int32Array::from_iter_values(all().map(|(position, _)| *position));
        let columns = [
            ("column_name", texts(all().map(|(_, column)| Some(column.name.as_str())))),
            ("ordinal_position", Arc::new(positions)),
            ("remarks", texts(all().map(|(_, column)| column.note.as_deref()))),
            ("xdbc_type_name", texts(all().map(|(_, column)| Some(column.data_type.as_str())))),
        ];
        lists(found.iter().map(Vec::len), records(&COLUMN_SCHEMA, &columns)?)
    }

    fn keys(&self, kinds: &[&KindInfo]) -> Result<ArrayRef> {
        let names = texts(kinds.iter().flat_map(|kind| &kind.key).map(|name| Some(name.as_str())));
        let keys = [
            ("constraint_type", texts(kinds.iter().map(|_| Some("PRIMARY KEY")))),
            ("constraint_column_names", lists(kinds.iter().map(|kind| kind.key.len()), names)?),
        ];
        lists(kinds.iter().map(|_| 1), records(&CONSTRAINT_SCHEMA, &keys)?)
    }
}

/// The one name that a pattern asks for. `_` counts as itself, as names often hold it.
fn name(pattern: Option<&str>) -> Option<&str> {
    pattern.filter(|pattern| !pattern.is_empty() && !pattern.contains('%'))
}

fn matches(pattern: Option<&str>, name: &str) -> bool {
    pattern.is_none_or(|pattern| WildMatchPattern::<'%', '_'>::new(pattern).matches(name))
}

fn texts<'a>(values: impl IntoIterator<Item = Option<&'a str>>) -> ArrayRef {
    Arc::new(StringArray::from_iter(values))
}

fn lists(lengths: impl IntoIterator<Item = usize>, items: ArrayRef) -> Result<ArrayRef> {
    let item = Arc::new(Field::new_list_field(items.data_type().clone(), true));
    Ok(Arc::new(ListArray::try_new(item, OffsetBuffer::from_lengths(lengths), items, None)?))
}

/// Structs with the given fields, and null in the others.
fn records(data_type: &DataType, given: &[(&str, ArrayRef)]) -> Result<ArrayRef> {
    let rows = given.first().map_or(0, |(_, values)| values.len());
    let (fields, mut columns, _) = new_null_array(data_type, rows).as_struct().clone().into_parts();
    for (field, column) in fields.iter().zip(&mut columns) {
        if let Some((_, values)) = given.iter().find(|(name, _)| name == field.name()) {
            *column = values.clone();
        }
    }
    Ok(Arc::new(StructArray::try_new(fields, columns, None)?))
}
