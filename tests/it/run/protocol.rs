//! Programs that break the protocol, and the processes that they leave.

use std::process::{Command, Stdio};
use std::time::Duration;
use std::{fs, thread};

use super::{QUEUE, queue, run};
use crate::common::{Scratch, corpus};

const OPTIONS: &str = "--set capacity=3 --max-steps 300 --shrink-time 0";

#[test]
fn each_breach_is_a_finding() {
    let breaches = [
        ("1 / 0", "crash: row", "| ZeroDivisionError"),
        ("os.kill(os.getpid(), 9)", "crash: row", "SIGKILL"),
        ("subprocess.Popen(['sleep', '60']); os._exit(0)", "crash: row", "exit status: 0"),
        ("[sys.stdout.write('x' * 9999) for _ in iter(int, 1)]", "flood: row", "16 MiB"),
        ("[print('{}') for _ in iter(int, 1)]", "nonsense: row", "`{}`"),
        ("print('debug', flush=True)", "nonsense: row", "`debug`"),
        ("os.write(1, b'\\xff\\n'); input()", "nonsense: row", "not UTF-8"),
        ("return [1]", "nonsense: row", "not a JSON object"),
        ("return {}", "nonsense: row", "lacks `job!`, `reply!`"),
        ("return call", "nonsense: row", "lacks `job!`, `reply!`"),
        ("return {'reply!': 'ok', 'job!': None}", "nonsense: row", "lacks `job!`"),
        ("return {'reply!': 'fine', 'job!': 0}", "nonsense: row", "`fine`"),
        ("return {'_op': 'Put', 'reply!': 'ok'}", "nonsense: row", "another operation"),
    ];
    for (breach, cause, detail) in breaches {
        let program = queue(&format!("if op == 'Take' and s['jobs']: {breach}"));
        run(&Scratch::new(), QUEUE, OPTIONS, &program).exits(1).says(cause).says(detail).says("Put(job? = ");
    }
}

#[test]
fn a_silent_program_is_a_hang() {
    let options = format!("{OPTIONS} --timeout 0.3");
    run(&Scratch::new(), QUEUE, &options, "import time; time.sleep(60)").exits(1).says("hang: row 1, _init");
}

#[test]
fn noise_on_standard_error_and_blank_lines_do_no_harm() {
    let noisy = queue("sys.stderr.write('x' * 99999); print(' \\r', flush=True)");
    run(&Scratch::new(), QUEUE, OPTIONS, &noisy).exits(0);
}

#[test]
fn the_command_is_not_given_to_a_shell() {
    let scratch = Scratch::new();
    scratch.run(&["run", &corpus(QUEUE), "--", "touch made"]).exits(2).says("cannot start `touch made`");
    assert!(!scratch.path("made").exists());
}

#[test]
fn no_descendant_outlives_zoracle() {
    let parent = "if not forever: forever.append(subprocess.Popen(['sleep', '60']))
if not os.path.exists('ids'): open('new', 'w').write(f'{os.getpid()} {forever[0].pid}'); os.rename('new', 'ids')";
    for signal in [None, Some(libc::SIGINT), Some(libc::SIGTERM), Some(libc::SIGKILL)] {
        let (scratch, spec) = (Scratch::new(), corpus(QUEUE));
        scratch.write("program.py", queue(parent));
        let limit = if signal.is_some() { "--max-time=60" } else { "--max-steps=10" };
        let mut command = scratch.command(&["run", &spec, limit, "--", "python3", "-S", "program.py"]);
        let mut zoracle = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        eventually("the program starts", || scratch.path("ids").exists());
        // SAFETY: sending a signal touches no memory.
        signal.inspect(|&signal| assert_eq!(unsafe { libc::kill(zoracle.id().cast_signed(), signal) }, 0));
        zoracle.wait().unwrap();
        eventually("the program and its child end", || !scratch.read("ids").split(' ').any(is_running));
    }
}

fn eventually(what: &str, condition: impl Fn() -> bool) {
    let pause = || thread::sleep(Duration::from_millis(20));
    assert!((0..1500).inspect(|_| pause()).any(|_| condition()), "this never happened: {what}");
}

/// A process that has ended but has not been waited for is not running.
fn is_running(id: &str) -> bool {
    if cfg!(target_os = "linux") {
        return fs::read_to_string(format!("/proc/{id}/stat")).is_ok_and(|state| !state.contains(") Z"));
    }
    Command::new("ps").args(["-p", id]).output().unwrap().status.success()
}
