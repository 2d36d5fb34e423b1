//! Starting a command so that neither it nor its descendants outlive this process.
//!
//! The command leads a process group of its own. The group is killed when it is dropped, by
//! [`stop_programs`] on a signal, and by a watchdog process if this one dies without warning.

use std::io::{self, PipeReader, PipeWriter};
use std::os::fd::AsRawFd;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::sync::{Mutex, MutexGuard};

use rustix::process::{Pid, Signal, WaitOptions, kill_process, kill_process_group, waitpid};

use crate::threads::lock;

static RUNNING: Mutex<Vec<Pid>> = Mutex::new(Vec::new());

/// Kills every program that is being driven, and then ends the process by `exit`. For use on a signal.
pub fn stop_programs(exit: impl FnOnce()) {
    // While this is held, no program starts, and none is reported to have crashed.
    let running = running();
    running.iter().for_each(|&leader| kill_group(leader));
    exit();
}

pub struct Group {
    pub leader: Child,
    watchdog: Option<Watchdog>,
}

impl Group {
    pub fn spawn(command: &mut Command) -> io::Result<Group> {
        #[cfg(target_os = "linux")]
        // SAFETY: the closure makes one system call, and touches no memory.
        unsafe {
            command.pre_exec(|| {
                _ = rustix::process::set_parent_process_death_signal(Some(Signal::KILL));
                Ok(())
            });
        }
        let mut group = {
            let mut running = running();
            let group = Group { leader: command.process_group(0).spawn()?, watchdog: None };
            running.push(group.id());
            group
        };
        group.watchdog = Some(Watchdog::start(group.id())?);
        Ok(group)
    }

    fn id(&self) -> Pid {
        Pid::from_child(&self.leader)
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        kill_group(self.id());
        running().retain(|&leader| leader != self.id());
        self.watchdog = None;
        _ = self.leader.kill();
        _ = self.leader.wait();
    }
}

/// A process that kills a group once a pipe from this process closes.
struct Watchdog {
    id: Pid,
    _lifeline: PipeWriter,
}

impl Watchdog {
    fn start(leader: Pid) -> io::Result<Watchdog> {
        let (end, _lifeline) = io::pipe()?;
        // SAFETY: the child runs `watch` alone, which is fit for a copy of a threaded process.
        match unsafe { libc::fork() } {
            0 => watch(&end, leader),
            id => {
                Ok(Watchdog { id: Pid::from_raw(id.max(0)).ok_or_else(io::Error::last_os_error)?, _lifeline })
            }
        }
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        _ = kill_process(self.id, Signal::KILL);
        _ = waitpid(Some(self.id), WaitOptions::empty());
    }
}

/// The whole life of the watchdog. It takes no lock and allocates nothing.
fn watch(lifeline: &PipeReader, leader: Pid) -> ! {
    let mut byte = 0_u8;
    // SAFETY: these calls are async-signal-safe, the buffer is live, and no closed file is used again.
    unsafe {
        // In a group of its own, it survives a signal to its parent's group.
        libc::setpgid(0, 0);
        libc::dup2(lifeline.as_raw_fd(), 0);
        // Any other pipe that stayed open here would never show its reader an end.
        for descriptor in 1..lifeline.as_raw_fd() + 256 {
            libc::close(descriptor);
        }
        while libc::read(0, (&raw mut byte).cast(), 1) != 0 {}
        kill_group(leader);
        libc::_exit(0)
    }
}

fn kill_group(leader: Pid) {
    _ = kill_process_group(leader, Signal::KILL);
}

fn running() -> MutexGuard<'static, Vec<Pid>> {
    lock(&RUNNING)
}
