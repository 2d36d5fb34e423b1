//! Where another schema breaks an operation.
