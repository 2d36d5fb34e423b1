//! Pipes that never block, so that one thread can serve a program's three streams.

use std::io;
use std::os::fd::{AsRawFd, RawFd};
use std::time::Duration;

/// Has reads and writes fail with `WouldBlock` where they would wait.
pub fn unblock(pipe: &impl AsRawFd) -> io::Result<()> {
    // SAFETY: the descriptor is open, and the call touches no memory.
    match unsafe { libc::fcntl(pipe.as_raw_fd(), libc::F_SETFL, libc::O_NONBLOCK) } {
        -1 => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}

/// Waits until the `sink` takes bytes or a source has some, and says which sources have or are at an end.
pub fn wait(sink: Option<RawFd>, sources: [Option<RawFd>; 2], longest: Duration) -> [bool; 2] {
    let entry = |pipe: Option<RawFd>, events| libc::pollfd { fd: pipe.unwrap_or(-1), events, revents: 0 };
    let mut entries =
        [entry(sources[0], libc::POLLIN), entry(sources[1], libc::POLLIN), entry(sink, libc::POLLOUT)];
    // SAFETY: the array has three entries. If the call fails, they show nothing as ready.
    unsafe { libc::poll(entries.as_mut_ptr(), 3, longest.as_millis().try_into().unwrap_or(i32::MAX)) };
    [entries[0].revents != 0, entries[1].revents != 0]
}

/// Whether the system shows bytes in the pipe that its reader has not taken.
pub fn has_unread(pipe: &impl AsRawFd) -> bool {
    let mut count: libc::c_int = 0;
    // SAFETY: this request writes one integer.
    unsafe { libc::ioctl(pipe.as_raw_fd(), libc::FIONREAD, &raw mut count) };
    count > 0
}
