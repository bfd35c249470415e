//! One device as a render's crew.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use serde_json::Value;

use super::crew::{Crew, Ending, News};
use crate::explorer::{Config, Explorer, Problem, Request, Status};
use crate::render::{Progress, Snapshot};

const REFRESH: Duration = Duration::from_millis(100);

pub struct Alone<'a> {
    explorer: &'a mut Explorer,
    request: Request,
    /// The film of the last finished picture, and how far it was.
    handed_over: Option<(u64, Progress)>,
    problems: Vec<Problem>,
    snapshot: Option<Arc<Snapshot>>,
}

impl<'a> Alone<'a> {
    /// It goes on with any `explorer` of an earlier frame, which has the scene and the kernels.
    pub fn start(
        explorer: &'a mut Option<Explorer>,
        config: Config,
        request: Request,
        resumed: Option<Snapshot>,
    ) -> Self {
        let request = Request { resumes_from: resumed.map(Arc::new), ..request };
        explorer.iter_mut().for_each(|explorer| explorer.request(request.clone()));
        Self {
            explorer: explorer.get_or_insert_with(|| Explorer::start(config, request.clone(), || ())),
            request,
            handed_over: None,
            problems: Vec::new(),
            snapshot: None,
        }
    }
}

impl Crew for Alone<'_> {
    type State = Snapshot;

    fn news(&mut self) -> Result<News> {
        let finished = |status: &Status| {
            status.finished_frame().filter(|frame| self.handed_over != Some((frame.film, frame.progress))).cloned()
        };
        let is_news = |status: &Status| status.problems != self.problems || finished(status).is_some();
        let status = self.explorer.wait_for(REFRESH, is_news).unwrap_or_else(|| self.explorer.status());
        let frame = finished(&status).filter(|_| self.explorer.is_current(&status));
        // Before its first sample it has nothing to hand over.
        let has_paused = status.activity.is_some() || (status.is_settled && self.explorer.is_current(&status));
        let stopped = (self.request.is_paused && has_paused).then(|| Ending::Stopped(status.frame.clone()));

        self.handed_over = frame.as_ref().map(|frame| (frame.film, frame.progress)).or(self.handed_over);
        (self.problems, self.snapshot) =
            (status.problems.clone(), status.snapshot.clone().filter(|_| self.explorer.is_current(&status)));
        Ok(News { progress: status.progress, ending: frame.map(Ending::Finished).or(stopped), status })
    }

    fn state_to_keep(&mut self) -> Option<Arc<Snapshot>> {
        let is_new =
            |new: &Arc<Snapshot>| self.request.resumes_from.as_ref().is_none_or(|last| !Arc::ptr_eq(last, new));
        let snapshot = self.snapshot.take().filter(is_new)?;
        // A worker that replaces a killed one goes on from here.
        self.request.resumes_from = Some(snapshot.clone());
        self.explorer.request(self.request.clone());
        Some(snapshot)
    }

    fn stop(&mut self) {
        if !std::mem::replace(&mut self.request.is_paused, true) {
            self.explorer.request(self.request.clone());
        }
    }

    fn credit(&self, status: &Status, _: &mut Value) -> String {
        status.device.as_ref().map(|device| device.label()).unwrap_or_default()
    }
}
