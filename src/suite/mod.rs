//! Solving goals into rows, and storing them.
