//! What a debug build notices as it renders: its counters, its failed assertions, and writes past a buffer's end.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::Stage;
use crate::abi::{Buffer, DebugRecord, DebugTally, Kernel, MOST_RECORDS, NONE};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Findings {
    /// Those that the tallies cover.
    pub samples: u64,
    /// By the tools' numbers.
    #[serde(with = "crate::pod_bytes")]
    pub tallies: Vec<DebugTally>,
    /// By entry point and buffer: how many bytes past its end the furthest write went.
    pub overruns: BTreeMap<(String, String), usize>,
}

impl DebugTally {
    pub fn total(&self) -> u64 {
        u64::from(self.high) << 32 | u64::from(self.low)
    }
}

impl Stage {
    pub(super) fn prepare_tools(&mut self, sites: Option<usize>) -> Result<()> {
        self.findings =
            sites.map(|sites| Findings { tallies: vec![DebugTally::default(); sites], ..Findings::default() });
        self.params.painted_site = NONE;
        self.memory.use_guards(sites.is_some());
        if sites.is_some() {
            self.memory.resize(Buffer::DebugRecords, MOST_RECORDS as usize * size_of::<DebugRecord>())?;
        }
        self.clear_findings()
    }

    pub(super) fn clear_findings(&mut self) -> Result<()> {
        let Some(findings) = &mut self.findings else { return Ok(()) };
        *findings = Findings { tallies: vec![DebugTally::default(); findings.tallies.len()], ..Findings::default() };
        self.memory.upload(Buffer::DebugTallies, &findings.tallies)
    }

    /// Makes the film gather a tool's values in place of the light. It needs a debug build, and a new film.
    pub fn paint(&mut self, site: Option<u32>) {
        self.params.painted_site = site.unwrap_or(NONE);
    }

    /// Since the film or the build was new. Nothing unless it is a debug build.
    pub fn findings(&mut self) -> Result<Option<Findings>> {
        let Some(findings) = &mut self.findings else { return Ok(None) };
        findings.tallies = self.memory.download(Buffer::DebugTallies, findings.tallies.len())?;
        Ok(Some(findings.clone()))
    }

    pub(super) fn look_for_overruns(&mut self, kernel: Kernel) -> Result<()> {
        let Some(findings) = &mut self.findings else { return Ok(()) };
        for (buffer, bytes) in self.memory.broken_guards()? {
            let furthest =
                findings.overruns.entry((kernel.name.into(), self.pipeline.name_of(buffer).to_owned())).or_default();
            *furthest = bytes.max(*furthest);
        }
        Ok(())
    }
}
