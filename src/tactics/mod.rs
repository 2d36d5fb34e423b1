//! The goals that a suite should meet.
