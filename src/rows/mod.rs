//! The row format that suites, logs and messages share, as CSV or JSON Lines.
//!
//! Reading has two stages. One thread cuts a [`Log`] into batches of records (`source`). Workers then
//! decode each batch into [`Row`]s (`decode`), by a `layout` that binds columns to variables once.

mod catalog;
mod census;
mod decode;
mod header;
mod json;
mod layout;
mod log;
mod mapping;
mod memo;
mod messages;
mod names;
mod record;
mod shard;
mod source;
mod spool;
mod vocabulary;
mod write;

pub use catalog::{Catalog, OpId};
pub use decode::{Call, Row};
pub use log::{Log, LogOptions, Rows};
pub use mapping::Mapping;
pub use messages::Messages;
pub use names::Headers;
pub use record::{Encoder, Record, Style};
pub use shard::{Shard, Sharding};
pub use spool::Spool;
pub use write::{RowWriter, Syntax, io_error, write_table};
