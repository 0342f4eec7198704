//! Transactions on connections that are opened as needed. Nothing outlasts a transaction, so a
//! connection may be lost between two of them.

use std::error::Error as _;
use std::sync::Arc;

use parking_lot::Mutex;
use postgres::Client;
use postgres::error::SqlState;
use tokio_postgres_rustls::MakeRustlsConnect;

use super::address::Address;
use super::sql;
use crate::{Error, Result};

const READ: &str = "begin isolation level repeatable read read only";
/// A writer whose machine has vanished must not keep its locks, and one that waits to add a column
/// must not keep all queries waiting behind it.
const WRITE: &str = "begin isolation level read committed; \
    set local idle_in_transaction_session_timeout = '1min'; set local lock_timeout = '2min'";

pub(super) struct Database {
    pub(super) address: Address,
    idle: Mutex<Vec<Client>>,
}

/// A transaction. Dropping it rolls it back.
pub(super) struct Session {
    database: Arc<Database>,
    /// None once it has gone back.
    client: Option<Client>,
}

impl Database {
    pub(super) fn new(address: Address) -> Self {
        Self { address, idle: Mutex::default() }
    }

    /// All of its queries see the same commits.
    pub(super) fn read(self: &Arc<Self>) -> Result<Session> {
        self.begin(READ)
    }

    pub(super) fn write(self: &Arc<Self>) -> Result<Session> {
        self.begin(WRITE)
    }

    /// A table's name for SQL.
    pub(super) fn qualified(&self, table: &str) -> String {
        format!("{}.{}", sql::name(&self.address.schema), sql::name(table))
    }

    fn begin(self: &Arc<Self>, statement: &str) -> Result<Session> {
        let begin = |mut client: Client| client.batch_execute(statement).map(|()| client);
        let connect =
            || self.address.config.connect(MakeRustlsConnect::new(self.address.tls.clone()));
        let idle = self.idle.lock().pop();
        let client = idle.and_then(|it| begin(it).ok()).map_or_else(|| begin(connect()?), Ok);
        let client = client.map_err(|error| self.explain("connect to", &error))?;
        Ok(Session { database: self.clone(), client: Some(client) })
    }

    fn explain(&self, verb: &str, error: &postgres::Error) -> Error {
        let cause = error.as_db_error().map_or_else(|| causes(error), |it| it.message().to_owned());
        let fix = match error.code() {
            Some(&SqlState::INVALID_PASSWORD) => "check the user and the password",
            Some(&SqlState::INVALID_CATALOG_NAME) => "create the database first",
            Some(&SqlState::INSUFFICIENT_PRIVILEGE) => {
                "use the role that first synced, or grant this one the privilege"
            }
            Some(&SqlState::LOCK_NOT_AVAILABLE) => {
                "end the transaction that holds the table, and run it again"
            }
            Some(&SqlState::READ_ONLY_SQL_TRANSACTION) => "connect to the primary server",
            Some(_) => "mend that on the server, and run it again",
            None if cause.contains("password missing") => "set PGPASSWORD",
            None if cause.contains("TLS") => "check the host's name, sslmode and sslrootcert",
            None => "check that the server is running at that host and port, and run it again",
        };
        Error::Storage(format!("cannot {verb} {}: {cause}; {fix}", self.address))
    }
}

impl Session {
    pub(super) fn run<T>(
        &mut self,
        call: impl FnOnce(&mut Client) -> Result<T, postgres::Error>,
    ) -> Result<T> {
        let client =
            self.client.as_mut().ok_or(Error::Storage("the transaction is over".into()))?;
        call(client).map_err(|error| self.database.explain("use", &error))
    }

    pub(super) fn execute(&mut self, statements: &str) -> Result<()> {
        self.run(|it| it.batch_execute(statements))
    }

    pub(super) fn has_relation(&mut self, qualified: &str) -> Result<bool> {
        Ok(self.run(|it| it.query_one("select to_regclass($1) is not null", &[&qualified]))?.get(0))
    }

    pub(super) fn commit(mut self) -> Result<()> {
        self.execute("commit")?;
        self.database.idle.lock().extend(self.client.take());
        Ok(())
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        let client =
            self.client.take().and_then(|mut it| it.batch_execute("rollback").ok().map(|()| it));
        self.database.idle.lock().extend(client);
    }
}

/// The library's own text says only which step failed.
pub(super) fn causes(error: &postgres::Error) -> String {
    error.source().map_or(error.to_string(), |cause| format!("{error}: {cause}"))
}
