//! The least that any reader must do: fetch each page of a list, inflate it, and skip through its
//! JSON once. It takes the first page's URL, and prints how many items it passed.

use anyhow::{Context, Result};
use flate2::{Decompress, FlushDecompress};
use nom_language::error::VerboseError;
use nom_rfc8288::complete::link_lenient;
use reqwest::header::{ACCEPT_ENCODING, HeaderMap, LINK};
use serde::de::IgnoredAny;

const ROOM_FOR_A_PAGE: usize = 8 << 20;

fn main() -> Result<()> {
    let first = std::env::args().nth(1).context("give the URL of a list")?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    println!("{}", runtime.block_on(count_items(first))?);
    Ok(())
}

async fn count_items(first: String) -> Result<usize> {
    #[allow(deprecated, reason = "it is the plugin's provider")]
    let provider = rustls::crypto::ring::default_provider();
    let tls = rustls::ClientConfig::builder_with_provider(provider.into())
        .with_safe_default_protocol_versions()?
        .with_root_certificates(rustls::RootCertStore::empty())
        .with_no_client_auth();
    let http = reqwest::Client::builder().tls_backend_preconfigured(tls).user_agent("floor");
    let (http, mut next, mut items) = (http.build()?, Some(first), 0);
    let mut json = Vec::with_capacity(ROOM_FOR_A_PAGE);
    while let Some(url) = next {
        let response = http.get(url).header(ACCEPT_ENCODING, "gzip").send().await?;
        next = next_link(response.headers());
        json.clear();
        let packed = response.error_for_status()?.bytes().await?;
        Decompress::new_gzip(15).decompress_vec(&packed, &mut json, FlushDecompress::Finish)?;
        items += serde_json::from_slice::<Vec<IgnoredAny>>(&json)?.len();
    }
    Ok(items)
}

fn next_link(headers: &HeaderMap) -> Option<String> {
    let links = link_lenient::<VerboseError<_>>(headers.get(LINK)?.to_str().ok()?).ok()?;
    let mut links = links.into_iter().flatten();
    let next = links.find(|link| link.params.iter().any(|it| it.val.as_deref() == Some("next")));
    Some(next?.url.to_owned())
}
