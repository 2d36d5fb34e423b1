//! Judging recorded rows and runs.
