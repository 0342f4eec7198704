//! Demo, packaging and benchmark commands.
