//! The one integration-test binary: each module pins what crosses one boundary.
