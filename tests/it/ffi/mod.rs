//! The C table, as hosts in C, C++ and Rust meet it.

mod c_hosts;
pub(crate) mod compiler;
mod loading;
mod tokio_hosts;

pub(crate) fn built() -> &'static xtask::Artifacts {
    xtask::build(xtask::Profile::Debug).unwrap()
}
