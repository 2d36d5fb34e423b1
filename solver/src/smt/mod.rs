//! SMT terms, and the one place that touches Z3.
