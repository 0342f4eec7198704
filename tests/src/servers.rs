//! Real PostgreSQL, MinIO and Azurite on loopback, with dummy keys. `.ci/install` provides them.

use std::fs::{self, File};
use std::net::TcpListener;
use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};
use pz_github_sync::Variables;
use ring::hmac;
use tempfile::TempDir;

pub const SECRET: &str = "dummysecret1";
/// PostgreSQL refuses to run as root.
const NOBODY: u32 = 65534;

/// Dropping it ends it.
#[derive(Debug)]
pub struct Store {
    /// Of its database or its bucket.
    pub address: String,
    /// What a client needs beside the address.
    pub variables: Variables,
    pub port: u16,
    command: Command,
    /// It succeeds once the server is ready.
    probe: Command,
    child: Option<Child>,
    folder: TempDir,
}

impl Store {
    pub fn postgres() -> Self {
        let (folder, port) = (TempDir::new().unwrap(), free_port());
        let is_root = folder.path().metadata().unwrap().uid() == 0;
        if is_root {
            chown(&folder, Some(NOBODY), Some(NOBODY)).unwrap();
        }
        let program = |name: &str| {
            let mut command = Command::new(postgres_program(name));
            command.env_clear().current_dir(&folder).args(["-D", "data"]);
            if is_root {
                command.uid(NOBODY).gid(NOBODY);
            }
            command
        };
        fs::write(folder.path().join("password"), SECRET).unwrap();
        let options = "-U etl -E UTF8 -A scram-sha-256 --pwfile=password --no-sync";
        output(program("initdb").args(options.split(' ')));
        let mut command = program("postgres");
        command.args(["-h", "127.0.0.1", "-p", &port.to_string(), "-k", "", "-F"]);
        let address = format!("postgres://etl@127.0.0.1:{port}/postgres");
        let probe = psql(&address, "select");
        Self::start(command, probe, folder, port, address, &[("PGPASSWORD", SECRET)])
    }

    pub fn minio() -> Self {
        let (folder, port) = (TempDir::new().unwrap(), free_port());
        let mut command = Command::new("minio");
        command.args(["server", "data", "--address", &format!("127.0.0.1:{port}")]);
        command
            .env("HOME", folder.path())
            .env("MINIO_ROOT_USER", "dummykey")
            .env("MINIO_ROOT_PASSWORD", SECRET);
        command
            .envs(["MINIO_UPDATE", "MINIO_BROWSER", "MINIO_CALLHOME_ENABLE"].map(|it| (it, "off")));
        let endpoint = format!("http://127.0.0.1:{port}");
        let mut probe = create_bucket(&format!("{endpoint}/lake"));
        probe.args(["--aws-sigv4", "aws:amz:us-east-1:s3", "-u", &format!("dummykey:{SECRET}")]);
        let variables = [
            ("AWS_ENDPOINT_URL", &*endpoint),
            ("AWS_REGION", "us-east-1"),
            ("AWS_ACCESS_KEY_ID", "dummykey"),
            ("AWS_SECRET_ACCESS_KEY", SECRET),
        ];
        Self::start(command, probe, folder, port, "s3://lake".to_owned(), &variables)
    }

    /// It forgets all when it ends.
    pub fn azurite() -> Self {
        let (folder, port) = (TempDir::new().unwrap(), free_port());
        let mut command = Command::new("azurite-blob");
        command.args(["--blobHost", "127.0.0.1", "--blobPort", &port.to_string(), "--silent"]);
        command.args(["--inMemoryPersistence", "--disableTelemetry", "--skipApiVersionCheck"]);
        command.env("AZURITE_ACCOUNTS", format!("dummy:{SECRET}"));
        let endpoint = format!("http://127.0.0.1:{port}/dummy");
        let probe =
            create_bucket(&format!("{endpoint}/lake?restype=container&{}", azure_sas_token()));
        let variables = [
            ("AZURE_STORAGE_ENDPOINT", &*endpoint),
            ("AZURE_STORAGE_ACCOUNT_NAME", "dummy"),
            ("AZURE_STORAGE_ACCOUNT_KEY", SECRET),
        ];
        Self::start(command, probe, folder, port, "az://lake".to_owned(), &variables)
    }

    fn start(
        mut command: Command,
        probe: Command,
        folder: TempDir,
        port: u16,
        address: String,
        variables: &[(&str, &str)],
    ) -> Self {
        let log = File::create(folder.path().join("log")).unwrap();
        command
            .current_dir(&folder)
            .stdin(Stdio::null())
            .stdout(log.try_clone().unwrap())
            .stderr(log);
        let variables = variables.iter().map(|(name, it)| ((*name).into(), (*it).into())).collect();
        let mut store = Self { address, variables, port, command, probe, child: None, folder };
        store.restart();
        store
    }

    /// Ends it without warning.
    pub fn crash(&mut self) {
        if let Some(mut child) = self.child.take() {
            // After this signal PostgreSQL also ends its other processes, and saves nothing.
            let signal = if self.address.starts_with("postgres") { "QUIT" } else { "KILL" };
            _ = Command::new("sh").args(["-c", &format!("kill -{signal} {}", child.id())]).status();
            _ = child.wait();
        }
    }

    pub fn restart(&mut self) {
        self.crash();
        let name = self.command.get_program().display().to_string();
        let missing = |error| panic!("cannot start {name} ({error}); see docs/testing.md");
        self.child = Some(self.command.spawn().unwrap_or_else(missing));
        let started = Instant::now();
        // A bucket that is there already is refused with 409.
        let is_ready = |it: std::process::Output| it.status.success() || it.stdout == b"409";
        while !is_ready(self.probe.output().unwrap()) {
            let log = || fs::read_to_string(self.folder.path().join("log")).unwrap();
            assert!(started.elapsed() < Duration::from_mins(2), "{name} did not start: {}", log());
            thread::sleep(Duration::from_millis(200));
        }
    }

    /// PostgreSQL's answer through `psql`: a line for each row, with `|` between the values.
    #[track_caller]
    pub fn sql(&self, statements: &str) -> String {
        output(&mut psql(&self.address, statements)).trim_end().to_owned()
    }

    /// Gives PostgreSQL a file in its data folder, which only it may read.
    pub fn install(&self, file: &Path) {
        let (data, owner) =
            (self.folder.path().join("data"), self.folder.path().metadata().unwrap());
        let copy = data.join(file.file_name().unwrap());
        fs::copy(file, &copy).and_then(|_| chown(copy, Some(owner.uid()), None)).unwrap();
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        self.crash();
    }
}

/// For the whole of Azurite's account.
pub fn azure_sas_token() -> String {
    let key = hmac::Key::new(hmac::HMAC_SHA256, &BASE64_STANDARD.decode(SECRET).unwrap());
    let signed = hmac::sign(&key, b"dummy\nrwdlac\nb\nsco\n\n2999-01-01\n\n\n2019-12-12\n");
    let signature = BASE64_STANDARD.encode(signed).replace('+', "%2B").replace('=', "%3D");
    format!("sv=2019-12-12&ss=b&srt=sco&sp=rwdlac&se=2999-01-01&sig={signature}")
}

/// What a program prints. It must succeed.
#[track_caller]
pub fn output(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn psql(address: &str, statements: &str) -> Command {
    let mut command = Command::new(postgres_program("psql"));
    command.env_clear().env("PGPASSWORD", SECRET).env("PGCLIENTENCODING", "UTF8");
    command.args(["-XAtq", "-v", "ON_ERROR_STOP=1", "-c", statements, address]);
    command
}

fn create_bucket(url: &str) -> Command {
    let mut curl = Command::new("curl");
    curl.args(["-sf", "--noproxy", "*", "-X", "PUT", "-d", "", "-w", "%{http_code}", url]);
    curl
}

/// Debian keeps them off the PATH.
fn postgres_program(name: &str) -> PathBuf {
    let versions = fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
    let debian = versions.map(|it| it.path().join("bin").join(name)).filter(|it| it.exists()).max();
    let path = std::env::var_os("PATH").unwrap_or_default();
    let on_path = || std::env::split_paths(&path).map(|it| it.join(name)).find(|it| it.exists());
    debian.or_else(on_path).unwrap_or_else(|| panic!("there is no {name}; see docs/testing.md"))
}

fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}
