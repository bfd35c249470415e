//! The self-tests, in a child.

use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use crossbeam_channel::Receiver;

use super::{Child, Launcher, Message, Role};
use crate::check::{self, LobePlot, Outcome, Plan};

/// For one test, which may have to compile first.
const TIME_LIMIT: Duration = Duration::from_secs(300);

/// Dropping it stops the tests.
pub struct CheckRun {
    _child: Child,
    messages: Receiver<Message<Outcome>>,
    pub names: Vec<String>,
    /// Of the first of those: its figures, or why it failed.
    pub outcomes: Vec<Result<String, String>>,
    pub plots: Vec<LobePlot>,
    last_heard: Instant,
}

impl CheckRun {
    /// `wake` is called when there is news.
    pub fn start(launcher: &Launcher, plan: Plan, wake: impl Fn() + Send + 'static) -> Result<Self> {
        let (names, (forward, messages)) =
            (check::names_with(&plan.schema()?, &plan.only), crossbeam_channel::unbounded());
        let child = Child::spawn(launcher, Role::Check(plan), move |message| {
            forward.send(message).ok();
            wake();
        })?;
        Ok(Self { _child: child, messages, names, outcomes: Vec::new(), plots: Vec::new(), last_heard: Instant::now() })
    }

    /// Whether another outcome came within `patience`. An error means that no more will.
    pub fn advance(&mut self, patience: Duration) -> Result<bool> {
        let Some(name) = self.names.get(self.outcomes.len()) else { return Ok(false) };
        let outcome = match self.messages.recv_timeout(patience.min(TIME_LIMIT)) {
            Ok(Message::Reply(Outcome::Plot(plot))) => {
                self.plots.push(plot);
                return self.advance(patience);
            }
            Ok(Message::Reply(Outcome::Passed(figures))) => Ok(figures),
            Ok(Message::Reply(Outcome::Failed(reason))) => Err(reason),
            Ok(Message::Reply(Outcome::CannotRun(reason))) => bail!(reason),
            Ok(Message::Exit(exit)) => bail!("The kernels crashed in the test {name:?} ({exit})."),
            Err(_) if self.last_heard.elapsed() >= TIME_LIMIT => bail!("The kernels hung in the test {name:?}."),
            Err(_) => return Ok(false),
        };
        self.outcomes.push(outcome);
        self.last_heard = Instant::now();
        Ok(true)
    }
}
