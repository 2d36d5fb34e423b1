//! Driving a running program and judging it.
