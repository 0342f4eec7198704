//! A stateful stand-in for GitHub's API, for tests, demos and benchmarks.
