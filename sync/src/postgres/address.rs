//! Where and how to connect, by the rules of libpq. No error quotes the address, in which a
//! password may stand anywhere once it is malformed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::tls;
use crate::error::{Context, usage};
use crate::{Result, Variables};

const DEFAULT_SCHEMA: &str = "github";
/// PostgreSQL cuts a longer name short.
const LONGEST_NAME: usize = 63;
/// Where packages of PostgreSQL put its socket.
const SOCKET_FOLDERS: [&str; 2] = ["/var/run/postgresql", "/tmp"];

/// Each parameter, and the variable that stands in for it.
const PARAMETERS: [(&str, &str); 24] = [
    ("application_name", "PGAPPNAME"),
    ("channel_binding", "PGCHANNELBINDING"),
    ("connect_timeout", "PGCONNECT_TIMEOUT"),
    ("dbname", "PGDATABASE"),
    ("host", "PGHOST"),
    ("hostaddr", "PGHOSTADDR"),
    ("keepalives", ""),
    ("keepalives_idle", ""),
    ("keepalives_interval", ""),
    ("load_balance_hosts", "PGLOADBALANCEHOSTS"),
    ("options", "PGOPTIONS"),
    ("passfile", "PGPASSFILE"),
    ("password", "PGPASSWORD"),
    ("port", "PGPORT"),
    ("schema", ""),
    ("service", "PGSERVICE"),
    ("sslcert", "PGSSLCERT"),
    ("sslcrl", "PGSSLCRL"),
    ("sslkey", "PGSSLKEY"),
    ("sslmode", "PGSSLMODE"),
    ("sslnegotiation", "PGSSLNEGOTIATION"),
    ("sslrootcert", "PGSSLROOTCERT"),
    ("target_session_attrs", "PGTARGETSESSIONATTRS"),
    ("user", "PGUSER"),
];
/// To ignore one of these would mean another server, or less checking, than was asked for.
const UNSUPPORTED: [&str; 2] = ["service", "sslcrl"];
/// An unattended run must notice a server that has gone silent.
const DEFAULTS: [(&str, &str); 4] = [
    ("application_name", "pz-github"),
    ("connect_timeout", "10"),
    ("keepalives_idle", "60"),
    ("keepalives_interval", "10"),
];

pub(super) type Parameters = BTreeMap<String, String>;

/// It shows as it was given, without the password and with a schema that is not the default.
pub(super) struct Address {
    pub(super) config: postgres::Config,
    pub(super) tls: rustls::ClientConfig,
    pub(super) schema: String,
    shown: String,
}

impl Address {
    pub(super) fn parse(text: &str, schema: Option<&str>, variables: &Variables) -> Result<Self> {
        let (mut all, mut shown) = split(text)?;
        let schema = match (schema, all.remove("schema")) {
            (Some(one), Some(other)) if one != other => {
                return Err(usage!("--schema and the address name two schemas; leave one out"));
            }
            (one, other) => one.map(str::to_owned).or(other).unwrap_or(DEFAULT_SCHEMA.to_owned()),
        };
        if !(1..=LONGEST_NAME).contains(&schema.len()) {
            return Err(usage!(
                "a schema's name has 1 to {LONGEST_NAME} bytes; give another --schema"
            ));
        }
        if schema != DEFAULT_SCHEMA {
            let name = utf8_percent_encode(&schema, const { &NON_ALPHANUMERIC.remove(b'_') });
            shown += &format!("{}schema={name}", if shown.contains('?') { '&' } else { '?' });
        }

        let set = PARAMETERS.iter().filter_map(|(name, it)| Some((*name, &**variables.get(*it)?)));
        for (name, value) in set.filter(|(_, value)| !value.is_empty()).chain(DEFAULTS) {
            all.entry(name.to_owned()).or_insert(value.to_owned());
        }
        if let Some((name, variable)) = PARAMETERS
            .iter()
            .find(|(name, _)| UNSUPPORTED.contains(name) && all.contains_key(*name))
        {
            return Err(usage!("{name} and {variable} are not supported; leave them out"));
        }
        if !all.contains_key("host") && !all.contains_key("hostaddr") {
            let socket = format!(".s.PGSQL.{}", all.get("port").map_or("5432", String::as_str));
            let folder = SOCKET_FOLDERS.iter().find(|it| Path::new(it).join(&socket).exists());
            all.insert("host".to_owned(), (*folder.unwrap_or(&"localhost")).to_owned());
        }
        let home = variables.get("HOME").map(Path::new);
        let tls = tls::configure(&mut all, home)?;
        let file = all.remove("passfile").map(PathBuf::from).or(home.map(|it| it.join(".pgpass")));
        if let Some(file) = file.filter(|_| !all.contains_key("password")) {
            let user = all.get("user").or(variables.get("USER")).map_or("", String::as_str);
            all.extend(password_in(&file, &all, user)?.map(|it| ("password".to_owned(), it)));
        }
        Ok(Self { config: config(&all)?, tls, schema, shown })
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.shown)
    }
}

/// The parameters of an address, and its text without the password and the schema.
fn split(text: &str) -> Result<(Parameters, String)> {
    let malformed = || {
        usage!(
            "the address is not postgres://USER@HOST:PORT/DATABASE?NAME=VALUE with a known NAME; \
             percent-encode a password, or put it in PGPASSWORD"
        )
    };
    let (scheme, rest) = text.split_once("://").ok_or_else(malformed)?;
    let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
    let (account, place) = rest.rsplit_once('@').unwrap_or(("", rest));
    let (user, password) = account.split_once(':').unwrap_or((account, ""));
    let (servers, database) = place.split_once('/').unwrap_or((place, ""));
    let servers = servers.split(',').map(|server| {
        let (host, port) =
            server.rsplit_once(':').filter(|_| !server.ends_with(']')).unwrap_or((server, ""));
        (host.trim_matches(['[', ']']), port)
    });
    let (hosts, ports): (Vec<_>, Vec<_>) = servers.unzip();
    if ports.iter().any(|port| !port.is_empty() && port.parse::<u16>().is_err()) {
        return Err(malformed());
    }
    let (hosts, ports) = (hosts.join(","), ports.join(","));
    let ports = if ports.trim_matches(',').is_empty() { "" } else { &ports };
    let mut given = vec![
        ("user", user),
        ("password", password),
        ("host", &hosts),
        ("port", ports),
        ("dbname", database),
    ];

    let mut shown = format!("{scheme}://{user}{}{place}", if user.is_empty() { "" } else { "@" });
    for pair in query.split('&').filter(|pair| !pair.is_empty()) {
        let is_known = |(name, _): &(&str, &str)| PARAMETERS.iter().any(|(it, _)| it == name);
        let (name, value) = pair.split_once('=').filter(is_known).ok_or_else(malformed)?;
        if !["password", "schema"].contains(&name) {
            shown += &format!("{}{pair}", if shown.contains('?') { '&' } else { '?' });
        }
        given.push((name, value));
    }
    let decoded = |(name, value): (&str, &str)| {
        let value = percent_decode_str(value).decode_utf8().map_err(|_| malformed())?;
        Ok((name.to_owned(), value.into_owned()))
    };
    let all = given.into_iter().filter(|(_, value)| !value.is_empty()).map(decoded);
    Ok((all.collect::<Result<_>>()?, shown))
}

fn config(all: &Parameters) -> Result<postgres::Config> {
    let mut pairs = Vec::new();
    for (name, values) in all.iter().filter(|(_, value)| !value.is_empty()) {
        // In this form the library takes several ports in one value, but not several hosts.
        for value in values.split(|c| c == ',' && name == "host") {
            pairs.push(format!("{name}='{}'", value.replace('\\', "\\\\").replace('\'', "\\'")));
        }
    }
    pairs.join(" ").parse().map_err(|error: postgres::Error| {
        usage!("{}; check the address and the PG* variables", super::session::causes(&error))
    })
}

/// From the first line of a password file that matches.
fn password_in(file: &Path, all: &Parameters, user: &str) -> Result<Option<String>> {
    let Ok(metadata) = file.metadata() else { return Ok(None) };
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::mode(&metadata) & 0o077 != 0 {
        return Ok(None);
    }
    let text = metadata.is_file().then(|| fs::read_to_string(file)).transpose();
    let text = text.or_cannot("read", file.display())?.unwrap_or_default();
    let first = |name: &str| all.get(name).and_then(|it| it.split(',').next());
    let host = first("host").or(first("hostaddr")).filter(|it| !SOCKET_FOLDERS.contains(it));
    let wanted = [
        host.unwrap_or("localhost"),
        first("port").unwrap_or("5432"),
        first("dbname").unwrap_or(user),
        user,
    ];
    Ok(text.lines().find_map(|line| {
        let (mut fields, mut chars) = (vec![String::new()], line.chars());
        while let Some(c) = chars.next() {
            match c {
                ':' => fields.push(String::new()),
                '\\' => fields.last_mut()?.extend(chars.next()),
                c => fields.last_mut()?.push(c),
            }
        }
        let is_match = fields.iter().zip(wanted).all(|(field, it)| field == "*" || field == it);
        fields.into_iter().nth(wanted.len()).filter(|_| is_match)
    }))
}

#[cfg(test)]
mod tests {
    use postgres::config::{Host, SslMode};

    use super::*;

    fn parse(text: &str, variables: &[(&str, &str)]) -> Result<Address> {
        let variables = variables.iter().map(|(name, it)| ((*name).to_owned(), (*it).to_owned()));
        Address::parse(text, None, &variables.collect())
    }

    #[test]
    fn the_address_comes_before_the_variables() {
        let set =
            [("PGHOST", "other"), ("PGPORT", "6"), ("PGDATABASE", "d"), ("PGSSLMODE", "require")];
        let config = parse("postgres://u:p%40'\\@one,[::1]", &set).unwrap().config;
        assert_eq!(config.get_hosts(), ["one", "::1"].map(|it| Host::Tcp(it.to_owned())));
        assert_eq!((config.get_ports(), config.get_dbname()), (&[6][..], Some("d")));
        assert_eq!(config.get_password(), Some(&b"p@'\\"[..]));
        assert_eq!(config.get_ssl_mode(), SslMode::Require);
    }

    #[test]
    fn a_password_is_never_shown() {
        let shown = |text| parse(text, &[]).map_or_else(|it| it.to_string(), |it| it.to_string());
        assert_eq!(
            shown("postgres://u:hunter2@h:1/d?password=hunter2&schema=a%20b&sslmode=require"),
            "postgres://u@h:1/d?sslmode=require&schema=a%20b"
        );
        for text in [
            "postgres://u:hun/ter@2@h/d",
            "postgres://u:hun?ter2@h/d",
            "postgres://u:1?hunter=2@h/d",
            "postgres://u:hunter2/d",
            "postgres://u:hunter2%ff@h/d",
            "postgres://h/d?password=hun&ter2",
        ] {
            assert!(!shown(text).contains("hun") && !shown(text).contains("ter"), "{text}");
        }
    }
}
