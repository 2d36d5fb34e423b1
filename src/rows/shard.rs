//! One part of a job that several machines share.

use std::str::FromStr;

use xxhash_rust::xxh3::xxh3_64;

/// The `I/N` of `--shard`, where I counts from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    pub number: u64,
    pub count: u64,
}

/// How a log's rows are dealt to the shards.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sharding {
    ByRow(Shard),
    /// A run stays whole. Rows with no `_trace` go to the first shard.
    ByTrace(Shard),
}

impl Shard {
    /// Whether the item with this index, counted from 0, is this shard's.
    pub fn holds(self, index: u64) -> bool {
        index % self.count + 1 == self.number
    }
}

impl Sharding {
    pub(super) fn holds(self, number: u64, trace: Option<&str>) -> bool {
        match self {
            Sharding::ByRow(shard) => shard.holds(number - 1),
            Sharding::ByTrace(shard) => shard.holds(trace.map_or(0, |name| xxh3_64(name.as_bytes()))),
        }
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Shard, Self::Err> {
        text.split_once('/')
            .and_then(|(number, count)| Some((number.trim().parse().ok()?, count.trim().parse().ok()?)))
            .filter(|(number, count)| (1..=*count).contains(number))
            .map(|(number, count)| Shard { number, count })
            .ok_or("expected I/N with I from 1 to N, such as 2/4")
    }
}
