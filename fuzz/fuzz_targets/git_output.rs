//! What `git diff-tree` prints, whose names, messages and patches anyone who can push chooses.

#![no_main]

use pz_github_core::parsers::count_records;

libfuzzer_sys::fuzz_target!(|output: &[u8]| {
    for (counts, patches) in [(false, false), (true, false), (false, true), (true, true)] {
        count_records(output, counts, patches);
    }
});
