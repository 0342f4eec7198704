//! A synced folder as a query sees it, and the server's truth to compare it with.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use arrow_array::RecordBatch;
use arrow_cast::display::array_value_to_string;
use fake_github::{Kind, Repo};
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;

use super::Shell;

/// A value that shows a row's version, by repository id and key.
pub(super) type Rows = BTreeMap<(String, String), String>;

pub(super) fn files(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect()
}

/// The named columns of every row. Fails unless all files are Parquet with the same columns.
pub(super) fn select<const N: usize>(folder: &Path, columns: [&str; N]) -> Vec<[String; N]> {
    let open = |path| ParquetRecordBatchReaderBuilder::try_new(File::open(path).unwrap()).unwrap();
    let files: Vec<_> = files(folder).into_iter().map(open).collect();
    assert!(files.iter().all(|file| file.schema().fields() == files[0].schema().fields()));
    let rows = |batch: RecordBatch| {
        let cell = |name: &str, row| array_value_to_string(&batch[name], row).unwrap();
        Vec::from_iter((0..batch.num_rows()).map(|row| columns.map(|name| cell(name, row))))
    };
    files
        .into_iter()
        .flat_map(|file| file.build().unwrap())
        .map(Result::unwrap)
        .flat_map(rows)
        .collect()
}

impl Shell {
    /// Fails if a key is there twice.
    #[track_caller]
    pub(super) fn synced(&self, kind: &str, [key, marker]: [&str; 2]) -> Rows {
        let all = select(&self.path("lake").join(kind), ["repo_id", key, marker]);
        let rows: Rows = all.iter().cloned().map(|[id, key, marker]| ((id, key), marker)).collect();
        assert_eq!(rows.len(), all.len(), "{kind} has a key twice");
        rows
    }

    pub(super) fn issues(&self) -> Rows {
        self.synced("issues", ["id", "title"])
    }

    pub(super) fn count(&self, table: &str) -> usize {
        select(&self.path("lake").join(table), []).len()
    }

    /// How many rows `_deletions` has of each kind and reason, such as `issues not_found 2`.
    pub(super) fn deletions(&self) -> Vec<String> {
        let mut counts = BTreeMap::<_, u32>::new();
        for row in select(&self.path("lake/_deletions"), ["kind", "reason"]) {
            *counts.entry(row.join(" ")).or_default() += 1;
        }
        counts.into_iter().map(|(what, count)| format!("{what} {count}")).collect()
    }

    pub(super) fn reviews(&self) -> Rows {
        self.synced("pulls_reviews", ["id", "body"])
    }

    pub(super) fn truth(&self, kind: Kind) -> Rows {
        self.in_all_repositories(|it| {
            it.truth(kind).into_iter().map(|it| (it.key, it.marker)).collect()
        })
    }

    fn in_all_repositories(&self, rows: impl Fn(&Repo) -> Vec<(String, String)>) -> Rows {
        let mut all = Rows::new();
        for repo in self.rig.server.state().store.repos() {
            all.extend(rows(repo).into_iter().map(|(key, it)| ((repo.id().to_string(), key), it)));
        }
        all
    }

    /// Each data file but that of `_status`, with what changes when it is replaced.
    pub(super) fn data_files(&self) -> BTreeMap<PathBuf, (u64, i64)> {
        let data = files(&self.path("lake")).into_iter();
        let data = data.filter(|path| path.extension().is_some_and(|end| end == "parquet"));
        let data = data.filter(|path| !path.starts_with(self.path("lake/_status")));
        let identity = |path: &Path| path.metadata().map(|it| (it.ino(), it.mtime_nsec())).unwrap();
        data.map(|path| (path.clone(), identity(&path))).collect()
    }
}
