//! A running peer, and the lines exchanged with it.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use anyhow::{Context as _, Result, bail, ensure};

/// How long to wait for a reply. Some peers' kernels wait for other workgroups without a bound, and hang on some
/// devices.
const TIMEOUT: Duration = Duration::from_secs(90);

/// A peer's process, which is killed when this value is dropped.
pub(super) struct Process {
    child: Child,
    requests: ChildStdin,
    replies: Receiver<String>,
    log: PathBuf,
}

impl Process {
    /// Starts `command` with its standard error going to `log`.
    pub(super) fn spawn(command: &mut Command, log: &Path) -> Result<Self> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(File::create(log)?);
        let mut child = command.spawn()?;
        let requests = child.stdin.take().context("no pipe to the peer")?;
        let output = BufReader::new(child.stdout.take().context("no pipe from the peer")?);
        let (sender, replies) = mpsc::channel();
        thread::spawn(move || {
            output.lines().map_while(Result::ok).try_for_each(|l| sender.send(l))
        });
        Ok(Self { child, requests, replies, log: log.to_owned() })
    }

    /// Waits for the peer's next line.
    pub(super) fn reply(&self) -> Result<String> {
        match self.replies.recv_timeout(TIMEOUT) {
            Ok(line) => Ok(line),
            Err(RecvTimeoutError::Timeout) => bail!("no answer in {TIMEOUT:?}"),
            Err(RecvTimeoutError::Disconnected) => {
                bail!("it stopped: {}", fs::read_to_string(&self.log).unwrap_or_default().trim())
            }
        }
    }

    /// Sends `request`, and returns the reply.
    pub(super) fn ask(&mut self, request: &str) -> Result<String> {
        // A failed write means that the peer has stopped, and `reply` then says why.
        _ = self.requests.write_all(format!("{request}\n").as_bytes());
        self.reply()
    }

    /// Sends `request`, and fails unless the reply is `ok`.
    pub(super) fn expect_ok(&mut self, request: &str) -> Result<()> {
        let reply = self.ask(request)?;
        ensure!(reply == "ok", "it answered `{reply}` to `{request}`");
        Ok(())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
