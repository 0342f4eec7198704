//! The API's address, and the only origin that requests go to.

use url::{Host, Url};

use crate::error::{Cause, Result};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct ApiUrl(Url);

impl ApiUrl {
    pub(crate) const GITHUB: &str = "https://api.github.com";

    /// Also takes the web address of github.com or of a `ghe.com` tenant. The error completes a
    /// sentence about the option, and never quotes it.
    pub(crate) fn parse(text: &str) -> Result<Self, &'static str> {
        const NOT_HTTP: &str = "must be an absolute http/https URL";
        let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.ok_or(NOT_HTTP)?;
        if !url.username().is_empty() || url.password().is_some() {
            return Err("must not hold a user or password; use 'token'");
        }
        let site = site(&url);
        if is_hosted(&site) {
            return Url::parse(&format!("https://api.{site}")).map(Self).map_err(|_| NOT_HTTP);
        }
        if url.query().is_some() || url.fragment().is_some() {
            return Err("must not have a query or a fragment");
        }
        Ok(Self(url))
    }

    /// Each segment is escaped, so text from anywhere stays one segment.
    pub(crate) fn join<'a>(&self, segments: impl IntoIterator<Item = &'a str>) -> Url {
        let mut url = self.0.clone();
        if let Ok(mut path) = url.path_segments_mut() {
            path.pop_if_empty().extend(segments);
        }
        url
    }

    /// Enterprise Server has it at `/api/graphql`, beside `/api/v3`.
    pub(super) fn graphql(&self) -> Url {
        let mut url = self.join(["graphql"]);
        if let Some(base) = url.path().strip_suffix("/v3/graphql") {
            url.set_path(&format!("{base}/graphql"));
        }
        url
    }

    /// Made from the API's own address, so that a server cannot choose the host or the transport.
    pub(crate) fn clone_url(&self, full_name: &str) -> Url {
        let mut url = self.join([]);
        let site = self.0.domain().and_then(|host| host.strip_prefix("api."));
        if let Some(site) = site.filter(|site| is_hosted(site)) {
            _ = url.set_host(Some(site));
        }
        let base = url.path().trim_end_matches('/').trim_end_matches("/api/v3").to_owned();
        url.set_path(&base);
        Self(url).join(format!("{full_name}.git").splitn(2, '/'))
    }

    /// Resolves a URL that the server sent in `header`, if the token may go there.
    pub(crate) fn follow(&self, from: &Url, header: &'static str, target: &str) -> Result<Url> {
        let url = from.join(target).map_err(|_| Cause::BadHeader(header))?;
        if url.origin() == self.0.origin() {
            Ok(url)
        } else {
            Err(Cause::ForeignOrigin(url.origin().ascii_serialization()))
        }
    }

    pub(crate) fn site(&self) -> String {
        site(&self.0)
    }

    pub(crate) fn server(&self) -> String {
        self.site() + &self.0.port().map(|port| format!(":{port}")).unwrap_or_default()
    }

    pub(crate) fn origin(&self) -> String {
        self.0.origin().ascii_serialization()
    }

    pub(crate) fn is_encrypted(&self) -> bool {
        self.0.scheme() == "https"
    }

    pub(crate) fn is_local(&self) -> bool {
        match self.0.host() {
            Some(Host::Ipv4(address)) => address.is_loopback(),
            Some(Host::Ipv6(address)) => address.is_loopback(),
            host => host == Some(Host::Domain("localhost")),
        }
    }
}

/// The host of an address, with GitHub's own under the name of their web site.
pub(crate) fn site(url: &Url) -> String {
    let host = url.host_str().unwrap_or_default();
    let bare = host.strip_prefix("api.").or(host.strip_prefix("www."));
    bare.filter(|bare| is_hosted(bare)).unwrap_or(host).to_owned()
}

fn is_hosted(site: &str) -> bool {
    site == "github.com" || site.ends_with(".ghe.com")
}

#[cfg(test)]
mod tests {
    use super::ApiUrl;

    #[test]
    fn typed_addresses_lead_to_the_api() {
        for (typed, user) in [
            ("https://api.github.com", "https://api.github.com/user"),
            ("https://api.github.com/", "https://api.github.com/user"),
            ("https://github.com", "https://api.github.com/user"),
            ("http://www.GitHub.com/acme/app?tab=readme", "https://api.github.com/user"),
            ("https://acme.ghe.com/", "https://api.acme.ghe.com/user"),
            ("https://api.acme.ghe.com", "https://api.acme.ghe.com/user"),
            ("https://git.example/api/v3/", "https://git.example/api/v3/user"),
            ("https://github.com.example/api/v3", "https://github.com.example/api/v3/user"),
            ("http://127.0.0.1:8080", "http://127.0.0.1:8080/user"),
        ] {
            assert_eq!(ApiUrl::parse(typed).unwrap().join(["user"]).as_str(), user);
        }
    }

    #[test]
    fn clones_come_from_the_apis_own_site() {
        for (api, name, clone) in [
            ("https://api.github.com", "a/b", "https://github.com/a/b.git"),
            ("https://api.acme.ghe.com", "a/b", "https://acme.ghe.com/a/b.git"),
            ("https://api.example/api/v3/", "a/b", "https://api.example/a/b.git"),
            ("http://[::1]:80", "--x/ext::sh /?#", "http://[::1]/--x/ext::sh%20%2F%3F%23.git"),
        ] {
            assert_eq!(ApiUrl::parse(api).unwrap().clone_url(name).as_str(), clone);
        }
    }

    #[test]
    fn only_the_same_scheme_host_and_port_are_followed() {
        let api = ApiUrl::parse("https://git.example/api/v3").unwrap();
        let from = api.join(["user"]);
        for same in ["https://git.example/x", "https://git.example:443/x", "/x"] {
            assert_eq!(api.follow(&from, "Link", same).unwrap().as_str(), "https://git.example/x");
        }
        for other in ["http://git.example/x", "https://git.example:8443/x", "//other.example/x"] {
            assert!(api.follow(&from, "Link", other).is_err(), "{other}");
        }
    }
}
