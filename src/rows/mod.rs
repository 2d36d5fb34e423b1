//! The row format that suites, logs and messages share.
