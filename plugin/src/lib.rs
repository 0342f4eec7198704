//! Reads GitHub into Arrow, behind a stable C ABI.
