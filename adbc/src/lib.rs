//! An ADBC driver.
