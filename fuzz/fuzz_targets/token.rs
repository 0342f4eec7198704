//! A feed token as it is, and as the JSON inside one, which gzip's checksum would keep out of reach.

#![no_main]
#![expect(clippy::unwrap_used, reason = "a panic is a finding")]

use std::io::Read;
use std::sync::LazyLock;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use flate2::Compression;
use flate2::read::GzEncoder;
use pz_github_core::ReadOptions;
use pz_github_core::parsers::Parsers;

static FEED: LazyLock<Parsers> = LazyLock::new(|| {
    Parsers::of(&"acme/*/actions/runs".parse().unwrap(), &ReadOptions::new().feed(true)).unwrap()
});

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut packed = Vec::new();
    GzEncoder::new(text.as_bytes(), Compression::none()).read_to_end(&mut packed).unwrap();
    for prior in [text, &format!("1.{}", BASE64_URL_SAFE_NO_PAD.encode(packed))] {
        if let Some(written) = FEED.token(prior) {
            assert_eq!(FEED.token(&written), Some(written), "what is written must open again");
        }
    }
});
