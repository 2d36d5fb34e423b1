//! How the process ends when something stops it.

use std::io::{self, Write};
use std::panic;

use zoracle::{Error, drive, files};

/// The codes that a shell gives for SIGINT and SIGPIPE.
const INTERRUPTED: i32 = 130;
const PIPE_CLOSED: i32 = 141;

/// Has a signal, or printing to a closed pipe, end the process quietly and leave no temporary file
/// and no driven program.
pub fn handle_interruptions() {
    // Without a handler a signal still leaves every file whole, so a failure here is no reason to stop.
    _ = ctrlc::set_handler(|| drive::stop_programs(|| files::abandon(INTERRUPTED)));
    let usual = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        let Some(cause) = panic.payload_as_str().and_then(|text| text.strip_prefix("failed printing to "))
        else {
            return usual(panic);
        };
        if cause.contains("Broken pipe") {
            files::abandon(PIPE_CLOSED);
        }
        _ = writeln!(io::stderr(), "error: cannot write to {cause}");
        files::abandon(2);
    }));
}

/// Prints an error. Where the output's reader has gone, the process ends instead, with nothing to say.
pub fn report(error: &Error) {
    _ = match error {
        Error::Output(cause) if cause.kind() == io::ErrorKind::BrokenPipe => files::abandon(PIPE_CLOSED),
        Error::Spec(diagnostics) => writeln!(io::stderr(), "{}", diagnostics.to_string().trim_end()),
        _ => writeln!(io::stderr(), "error: {}", error.to_string().trim_start_matches("error: ")),
    };
}
