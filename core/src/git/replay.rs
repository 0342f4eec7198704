//! The parser of git's output, on bytes that no git wrote.

use futures_util::FutureExt;

use super::diff::{Diffs, HEADER_MARK};
use super::process::Output;
use super::{Detail, Id};

/// How many changes and commits the output of `git diff-tree` holds, or None if it is refused.
pub fn count_records(output: &[u8], counts: bool, patches: bool) -> Option<usize> {
    let headers = memchr::memchr_iter(HEADER_MARK, output).map(|mark| &output[mark + 1..]);
    let ids = headers.filter_map(|header| Id::parse(header.get(..40)?)).collect();
    let detail = Detail { files: true, counts, patches, ..Detail::default() };
    let mut diffs = Diffs::new(Output::of(output, None), ids, detail);
    let mut records = 0;
    while diffs.next().now_or_never()?.ok()?.is_some() {
        records += 1;
    }
    Some(records)
}
