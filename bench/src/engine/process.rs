//! A child process that is spoken to line by line, and is never waited for without a deadline.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use crossbeam_channel::{Receiver, RecvTimeoutError};
use parking_lot::Mutex;
use sysinfo::{CpuRefreshKind, Pid, ProcessRefreshKind, ProcessesToUpdate, System};

use super::Fault;
use crate::pool;

const INTERRUPT_POLL: Duration = Duration::from_millis(50);
/// A signal meant for the whole job can reach an engine before it reaches the lab, and that must
/// not be recorded as a crash.
const SIGNAL_GRACE: Duration = Duration::from_millis(200);
const QUIT_GRACE: Duration = Duration::from_millis(500);
const MAX_LINE: u64 = 1 << 16;
const MAX_WAITING_LINES: usize = 1024;

pub struct Process {
    child: Child,
    input: Option<ChildStdin>,
    output: Receiver<(Instant, String)>,
    last_complaint: Arc<Mutex<String>>,
    system: Option<System>,
}

fn lines(source: impl Read) -> impl Iterator<Item = String> {
    let mut reader = BufReader::new(source);
    std::iter::from_fn(move || {
        let mut line = Vec::new();
        let length = reader
            .by_ref()
            .take(MAX_LINE)
            .read_until(b'\n', &mut line)
            .ok()?;
        (length > 0).then(|| String::from_utf8_lossy(&line).trim().to_owned())
    })
}

impl Process {
    pub fn spawn(mut command: Command) -> Result<Self> {
        // In a group of its own the engine does not hear Ctrl-C.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = command
            .spawn()
            .with_context(|| format!("cannot start {}", command.get_program().display()))?;
        let (stdout, stderr) = child
            .stdout
            .take()
            .zip(child.stderr.take())
            .context("no pipes")?;

        let (sender, output) = crossbeam_channel::bounded(MAX_WAITING_LINES);
        thread::spawn(move || {
            lines(stdout).try_for_each(|line| sender.send((Instant::now(), line)))
        });
        let last_complaint = Arc::<Mutex<String>>::default();
        let complaint = Arc::clone(&last_complaint);
        thread::spawn(move || {
            lines(stderr)
                .filter(|line| !line.is_empty())
                .for_each(|line| *complaint.lock() = line)
        });
        Ok(Self {
            input: child.stdin.take(),
            child,
            output,
            last_complaint,
            system: System::new().ok(),
        })
    }

    /// A process that no longer listens shows itself at the next `receive`.
    pub fn send(&mut self, line: &str) {
        if let Some(input) = &mut self.input {
            let _ = input.write_all(format!("{line}\n").as_bytes());
        }
    }

    /// The next line and when it came, or `None` if there is none by the deadline. An engine that
    /// never stops talking always has one, so callers check its time too.
    pub fn receive(&mut self, deadline: Instant) -> Result<Option<(Instant, String)>> {
        loop {
            pool::check_interrupt()?;
            match self
                .output
                .recv_deadline(deadline.min(Instant::now() + INTERRUPT_POLL))
            {
                Ok(line) => return Ok(Some(line)),
                Err(RecvTimeoutError::Timeout) if Instant::now() >= deadline => return Ok(None),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => {
                    thread::sleep(SIGNAL_GRACE);
                    pool::check_interrupt()?;
                    bail!(Fault::Crash(self.last_words()));
                }
            }
        }
    }

    fn last_words(&mut self) -> String {
        let status = self.child.try_wait().ok().flatten();
        let status = status.map_or("it closed its output".to_owned(), |status| {
            status.to_string()
        });
        match self.last_complaint.lock().as_str() {
            "" => status,
            complaint => format!("{status}; {complaint:.200}"),
        }
    }

    /// User and system time of all its threads so far.
    pub fn cpu_seconds(&mut self) -> Option<f64> {
        let pid = Pid::from_u32(self.child.id());
        let wanted = ProcessRefreshKind::nothing().without_tasks().with_cpu();
        let system = self.system.as_mut()?;
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), true, wanted);
        Some(system.process(pid)?.accumulated_cpu_time() as f64 / 1000.0)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.send("quit");
        self.input = None;
        let deadline = Instant::now() + QUIT_GRACE;
        while Instant::now() < deadline && self.output.recv_deadline(deadline).is_ok() {}
        if let Ok(None) = self.child.try_wait() {
            // SAFETY: `killpg` touches no memory. The child is not yet reaped, so the group is
            // still its own; it also holds whatever a wrapper script has started.
            #[cfg(unix)]
            unsafe {
                libc::killpg(self.child.id() as libc::pid_t, libc::SIGKILL);
            }
            let _ = self.child.kill();
            let _ = self.child.wait();
        }
    }
}

pub fn cpu_model() -> String {
    let brand = System::new().ok().and_then(|mut system| {
        system.refresh_cpu_list(CpuRefreshKind::nothing());
        Some(system.cpus().first()?.brand().trim().to_owned())
    });
    brand
        .filter(|brand| !brand.is_empty())
        .unwrap_or(std::env::consts::ARCH.to_owned())
}
