//! The program under test: it is given a line, and must give one back in time.

use std::ffi::OsString;
use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::AsFd;
use std::process::{ChildStderr, ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use itertools::Itertools;
use rustix::io::{ioctl_fionbio, ioctl_fionread};

use super::group::Group;
use super::outcome::{Cause, Fault};
use super::pipes;
use crate::spelling::excerpt;
use crate::{Error, Result};

const MAX_ANSWER_BYTES: usize = 16 << 20;
/// So much of the end of standard error is kept.
const ERROR_BYTES: usize = 4096;
const ERROR_LINES: usize = 20;
/// The first answer may take this many times as long as the others.
const START_FACTOR: u32 = 3;
/// A program whose input or output is closed has this long to end by itself.
const GRACE: Duration = Duration::from_secs(1);
/// A descendant may hold the pipes open, so a silent program is looked at this often.
const GLANCE: Duration = Duration::from_millis(50);

pub struct Program {
    group: Group,
    input: Option<ChildStdin>,
    output: Option<ChildStdout>,
    errors: Option<ChildStderr>,
    /// What it has written since its last answer.
    received: Vec<u8>,
    last_errors: Vec<u8>,
    buffer: Vec<u8>,
    pub has_answered: bool,
}

impl Program {
    /// The words are the program's name and its arguments. No shell reads them.
    pub fn start(words: &[OsString]) -> Result<Program> {
        let (name, arguments) = words.split_first().ok_or(Error::Input("there is no command".into()))?;
        Program::spawn(Command::new(name).args(arguments)).map_err(|cause| {
            let is_one_phrase =
                cause.kind() == ErrorKind::NotFound && name.as_encoded_bytes().contains(&b' ');
            let hint =
                if is_one_phrase { "; no shell reads the command, so give each word apart" } else { "" };
            Error::Input(format!("cannot start `{}`: {cause}{hint}", name.display()))
        })
    }

    fn spawn(command: &mut Command) -> io::Result<Program> {
        let mut group =
            Group::spawn(command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()))?;
        let leader = &mut group.leader;
        let (input, output, errors) = (leader.stdin.take(), leader.stdout.take(), leader.stderr.take());
        input.iter().try_for_each(|input| ioctl_fionbio(input, true))?;
        let (received, last_errors, buffer) = (Vec::new(), Vec::new(), vec![0; 64 << 10]);
        Ok(Program { group, input, output, errors, received, last_errors, buffer, has_answered: false })
    }

    /// Sends a line, with its ending, and gives the answer without one.
    pub fn ask(&mut self, line: &str, timeout: Duration) -> Result<String, Fault> {
        let timeout = if self.has_answered { timeout } else { timeout.saturating_mul(START_FACTOR) };
        let (start, mut unsent, mut searched) = (Instant::now(), line.as_bytes(), 0);
        loop {
            // This process may itself be held up, so the program is heard once more after its time.
            let is_late = start.elapsed() > timeout;
            self.send(&mut unsent);
            let is_active = self.listen(!unsent.is_empty(), GLANCE.min(timeout));
            if searched == 0 {
                self.received.drain(..self.received.len() - self.received.trim_ascii_start().len());
            }
            if let Some(end) = memchr::memchr(b'\n', &self.received[searched..]) {
                return self.answer(searched + end, unsent);
            }
            searched = self.received.len();
            if searched > MAX_ANSWER_BYTES {
                let reason = format!("the program wrote {} MiB with no end of line", MAX_ANSWER_BYTES >> 20);
                return Err(Cause::Flood.because(reason));
            }
            if self.output.is_none() || (is_late || !is_active) && self.has_ended() {
                return Err(self.crash());
            }
            if is_late {
                return Err(self.hang(timeout));
            }
        }
    }

    /// The last lines of its standard error.
    pub fn last_errors(&mut self) -> String {
        for _ in 0..4 {
            self.listen(false, Duration::ZERO);
        }
        let text = String::from_utf8_lossy(&self.last_errors).replace("\r\n", "\n");
        let text = text.replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), "\u{fffd}");
        text.trim_end().lines().tail(ERROR_LINES).join("\n")
    }

    /// Closes the program's input, and gives it a moment to end before it is killed.
    pub fn finish(mut self) {
        self.input = None;
        if self.has_answered {
            self.await_end();
        }
    }

    /// A program that has closed its input is left to end, or to run out of time.
    fn send(&mut self, unsent: &mut &[u8]) {
        let Some(input) = self.input.as_mut().filter(|_| !unsent.is_empty()) else { return };
        match input.write(unsent) {
            Ok(count) => *unsent = &unsent[count..],
            Err(cause) if matches!(cause.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
            Err(_) => self.input = None,
        }
    }

    /// Takes what the program has written, and says whether there was anything.
    fn listen(&mut self, has_more_to_send: bool, longest: Duration) -> bool {
        let sink = self.input.as_ref().filter(|_| has_more_to_send).map(AsFd::as_fd);
        let sources = [self.output.as_ref().map(AsFd::as_fd), self.errors.as_ref().map(AsFd::as_fd)];
        let [has_output, has_errors] = pipes::wait(sink, sources, longest);
        if has_output {
            self.received.extend_from_slice(read(&mut self.output, &mut self.buffer));
        }
        if has_errors {
            self.last_errors.extend_from_slice(read(&mut self.errors, &mut self.buffer));
            self.last_errors.drain(..self.last_errors.len().saturating_sub(ERROR_BYTES));
        }
        has_output || has_errors
    }

    fn answer(&mut self, end: usize, unsent: &[u8]) -> Result<String, Fault> {
        let (line, rest) = self.received.split_at(end);
        let nonsense = |what| Cause::Nonsense.because(format!("{what}: `{}`", shown(line)));
        if !rest.trim_ascii().is_empty() {
            return Err(nonsense("the program wrote more than one line, of which the first is"));
        }
        if !unsent.is_empty() {
            return Err(nonsense("the program answered without reading the call"));
        }
        let text = str::from_utf8(line).map_err(|_| nonsense("the answer is not UTF-8"))?;
        let answer = text.trim_start_matches('\u{feff}').trim().to_owned();
        self.received.clear();
        self.has_answered = true;
        Ok(answer)
    }

    fn crash(&mut self) -> Fault {
        let end = self.await_end().map_or("closed its output".into(), |status| format!("ended ({status})"));
        Cause::Crash.because(format!("the program {end} without an answer{}", self.unfinished_line()))
    }

    fn hang(&self, timeout: Duration) -> Fault {
        let detail =
            if self.input.as_ref().is_none_or(|input| ioctl_fionread(input).is_ok_and(|unread| unread > 0)) {
                let advice = if self.has_answered { "" } else { "; if it is slow to start, raise --timeout" };
                format!(", and has not read the call{advice}")
            } else if self.received.is_empty() {
                "; it may be stuck, or may not flush its output".into()
            } else {
                self.unfinished_line()
            };
        Cause::Hang.because(format!("the program gave no answer in {} s{detail}", timeout.as_secs_f32()))
    }

    fn unfinished_line(&self) -> String {
        match self.received.trim_ascii() {
            [] => String::new(),
            line => format!("; it wrote `{}` with no end of line", shown(line)),
        }
    }

    fn has_ended(&mut self) -> bool {
        !matches!(self.group.leader.try_wait(), Ok(None))
    }

    fn await_end(&mut self) -> Option<ExitStatus> {
        let (start, length) = (Instant::now(), self.received.len());
        while !self.has_ended() && start.elapsed() < GRACE {
            self.listen(false, Duration::from_millis(2));
            self.received.truncate(length);
        }
        self.group.leader.try_wait().ok().flatten()
    }
}

/// One read from a pipe that is ready. At its end, the pipe is closed.
fn read<'b>(pipe: &mut Option<impl Read>, buffer: &'b mut [u8]) -> &'b [u8] {
    let count = pipe.as_mut().and_then(|pipe| pipe.read(buffer).ok()).unwrap_or(0);
    if count == 0 {
        *pipe = None;
    }
    &buffer[..count]
}

fn shown(line: &[u8]) -> String {
    excerpt(&String::from_utf8_lossy(line))
}
