//! Waiting on several pipes at once, so that one thread can serve a program's three streams.

use std::os::fd::BorrowedFd;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use smallvec::SmallVec;

/// Waits until the `sink` takes bytes or a source has some, and says which sources have or are at an end.
pub fn wait(sink: Option<BorrowedFd>, sources: [Option<BorrowedFd>; 2], longest: Duration) -> [bool; 2] {
    let readers = sources.iter().flatten().map(|source| PollFd::new(source, PollFlags::IN));
    let writer = sink.iter().map(|sink| PollFd::new(sink, PollFlags::OUT));
    let mut entries: SmallVec<[PollFd; 3]> = readers.chain(writer).collect();
    // If the call fails, the entries show nothing as ready.
    _ = poll(&mut entries, Timespec::try_from(longest).ok().as_ref());
    let mut are_ready = entries.iter().map(|entry| !entry.revents().is_empty());
    sources.map(|source| source.is_some() && are_ready.next() == Some(true))
}
