//! A schema of a PostgreSQL database. Each commit is one transaction.

mod address;
mod session;
mod sql;
mod table;
mod tls;
mod values;

use std::fmt;
use std::sync::Arc;

use pz_github_core::Kind;

use crate::destination::plain_name;
use crate::error::usage;
use crate::{Destination, Error, Result, SyncConfig, Table, TableSpec, Variables, manifest};
use address::Address;
use session::{Database, Session};

/// It has a row for each table, and one without a name for the configuration.
const STATE_TABLE: &str = "_pz_github";
/// The first with `NULLS NOT DISTINCT`.
const OLDEST_VERSION: i32 = 150_000;

/// A table for each kind in one schema of PostgreSQL 15 or later.
///
/// Its calls block, and must not be made on the thread of an async runtime.
pub struct Postgres(Arc<Database>);

impl Postgres {
    /// From an address that starts with `postgres://`, and from `PG*` and `HOME` among the
    /// variables, as `psql` takes them. The schema is `schema`, or the address's parameter of that
    /// name, or `github`. It does not connect yet.
    pub fn new(address: &str, schema: Option<&str>, variables: &Variables) -> Result<Self> {
        Ok(Self(Arc::new(Database::new(Address::parse(address, schema, variables)?))))
    }

    fn is_set_up(&self, session: &mut Session) -> Result<bool> {
        session.has_relation(&self.0.qualified(STATE_TABLE))
    }

    fn require_fit(&self, session: &mut Session) -> Result<()> {
        let query = "select current_setting('server_version_num')::int, \
            current_setting('server_encoding'), \
            coalesce((select has_schema_privilege(oid, 'create') from pg_namespace where nspname = $1), \
                has_database_privilege(current_database(), 'create')), \
            (select min(relname::text) from pg_class c join pg_namespace n on n.oid = relnamespace \
                where nspname = $1 and relname::text = any($2))";
        let names = Vec::from_iter(Kind::all().map(|kind| plain_name(&kind.table_name())));
        let schema = &self.0.address.schema;
        let row = session.run(|it| it.query_one(query, &[schema, &names]))?;
        let unfit = |why: &str| Err(Error::Storage(format!("{self} {why}")));
        if row.get::<_, i32>(0) < OLDEST_VERSION {
            unfit("is older than PostgreSQL 15; upgrade it")
        } else if row.get::<_, &str>(1) != "UTF8" {
            unfit("cannot hold all of GitHub's text; use a database with the encoding UTF8")
        } else if !row.get::<_, bool>(2) {
            unfit(&format!(
                "does not let this role create tables in the schema {schema}; create the schema, \
                 and grant the role USAGE and CREATE on it"
            ))
        } else {
            row.get::<_, Option<&str>>(3).map_or(Ok(()), |name| Err(not_ours(self, name)))
        }
    }
}

impl Destination for Postgres {
    fn is_shared(&self) -> bool {
        true
    }

    fn config(&self) -> Result<Option<SyncConfig>> {
        let (mut session, states) = (self.0.read()?, self.0.qualified(STATE_TABLE));
        if !self.is_set_up(&mut session)? {
            return self.require_fit(&mut session).map(|()| None);
        }
        let query = format!("select state from {states} where name = ''");
        let row = session.run(|it| it.query_opt(&query, &[]))?;
        let config = row.map(|row| manifest::read(row.get(0), format!("{states} in {self}")));
        Ok(config.transpose()?.as_ref().map(manifest::for_sharing))
    }

    fn lock(&self) -> Result<()> {
        let mut session = self.0.write()?;
        // Two first syncs take turns, since `if not exists` fails in a race.
        session.execute(&format!("select pg_advisory_xact_lock(hashtext('{STATE_TABLE}'))"))?;
        if self.is_set_up(&mut session)? {
            return Ok(());
        }
        self.require_fit(&mut session)?;
        let (schema, states) = (&self.0.address.schema, self.0.qualified(STATE_TABLE));
        // `if not exists` would need a privilege on the database even where the schema is there.
        let found = "select from pg_namespace where nspname = $1";
        if session.run(|it| it.query_opt(found, &[schema]))?.is_none() {
            session.execute(&format!("create schema {}", sql::name(schema)))?;
        }
        session.execute(&format!(
            "create table {states} \
                (name text primary key, version bigint not null, record text, state text not null); \
             comment on table {states} is 'Where pz-github stands. Do not change it.'"
        ))?;
        session.commit()
    }

    fn save_config(&self, config: &SyncConfig) -> Result<()> {
        let (mut session, text) =
            (self.0.write()?, manifest::write(&manifest::for_sharing(config))?);
        let statement = format!(
            "insert into {} as old values ('', 0, null, $1) \
             on conflict (name) do update set state = $1 where old.state <> $1",
            self.0.qualified(STATE_TABLE)
        );
        session.run(|it| it.execute(&statement, &[&text]))?;
        session.commit()
    }

    fn tables(&self) -> Result<Vec<String>> {
        let (mut session, states) = (self.0.read()?, self.0.qualified(STATE_TABLE));
        if !self.is_set_up(&mut session)? {
            return Ok(Vec::new());
        }
        let query = format!("select name from {states} where name <> '' order by name");
        Ok(session.run(|it| it.query(&query, &[]))?.iter().map(|row| row.get(0)).collect())
    }

    fn table(&self, spec: &TableSpec) -> Result<Box<dyn Table>> {
        Ok(Box::new(table::PostgresTable::open(&self.0, spec)?))
    }
}

impl fmt::Display for Postgres {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.address.fmt(f)
    }
}

impl fmt::Debug for Postgres {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Postgres({self})")
    }
}

fn not_ours(place: impl fmt::Display, table: &str) -> Error {
    usage!(
        "{place} has a table {table} that pz-github did not create; rename it, or give another --schema"
    )
}
