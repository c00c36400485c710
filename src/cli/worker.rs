//! The process that draws a still or a clip for a server. `server::renders` describes their dealings.

use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::json;

use super::signal::{abandon, on_stop};
use crate::diagnostic::Diagnostic;
use crate::engine::{Offline, Setup, View, read_track};
use crate::export::{Export, Subject};
use crate::playground::{Cue, Origin, Stamp, Timeline};
use crate::project::{Config, Project, disk};
use crate::server::renders::{Order, Progress, State};

/// The run-up is reported on this many times.
const RUN_UP_PARTS: u32 = 50;

#[derive(clap::Args)]
pub struct Worker {
    root: PathBuf,
    track: Option<PathBuf>,
}

impl Worker {
    pub fn run(self) -> Result<()> {
        give_way();
        let order: Order = serde_json::from_str(&io::stdin().lines().next().context("there is no order")??)?;
        let folder = disk::draft_folder(&std::env::temp_dir()).context("cannot make a temporary folder")?;
        let [on_signal, on_close] = [(); 2].map(|()| folder.path().to_owned());
        on_stop(move || abandon(&on_signal))?;
        std::thread::spawn(move || {
            let _ = io::copy(&mut io::stdin(), &mut io::sink());
            abandon(&on_close)
        });

        let file = folder.path().join(order.format.file_name("render"));
        let frames = order.moments.count() as f64;
        let output = file.to_string_lossy().parse().map_err(anyhow::Error::msg)?;
        let export = Export::prepare(output, order.moments.clone(), order.quality)?;
        let mut subject = Subject { offline: self.start(order)?, view: View::default() };
        report((State::Drawing, 0.0));
        export.run(&mut subject, &|drawn| report((State::Drawing, drawn / frames)))?;
        subject.offline.diagnostics().iter().for_each(Diagnostic::log);
        let copied = io::copy(&mut File::open(file)?, &mut io::stdout()).and_then(|_| io::stdout().flush());
        copied.context("cannot keep the finished file")
    }

    /// Runs up to a frame before the first, since that one's blur may begin there.
    fn start(&self, order: Order) -> Result<Offline> {
        let run_up = (order.moments.time(0) - order.moments.fps().recip()).max(0.0);
        let origin = Origin { source: "the live state".into(), entry: None };
        let cue = |command| Cue { stamp: Stamp::default(), command, origin: origin.clone() };
        let mut offline = Offline::open(Setup {
            project: Project::open(&self.root)?,
            config: Config::default(),
            effect: order.effect,
            size: order.size,
            timeline: Timeline { cues: order.commands.into_iter().map(cue).collect(), ..Timeline::default() },
            track: self.track.as_deref().map(read_track).transpose()?,
            tolerates_faults: false,
            drawing: order.quality.drawing(),
        })?;
        for share in (1..=RUN_UP_PARTS).map(|part| f64::from(part) / f64::from(RUN_UP_PARTS)) {
            offline.advance_to(share * run_up)?;
            report((State::Starting, share));
        }
        Ok(offline)
    }
}

/// A server that has gone is noticed by its closed input.
fn report(progress: Progress) {
    let _ = io::stderr().write_all(format!("{}\n", json!(progress)).as_bytes());
}

/// Leaves the processor to the live picture, and is the first to go if memory runs out. Threads that start later
/// inherit this, and so does ffmpeg. On Windows the server has seen to it.
fn give_way() {
    #[cfg(unix)]
    {
        unsafe extern "C" {
            safe fn nice(by: i32) -> i32;
        }
        // About a tenth of a busy core. At the very lowest, a render beside a software driver would hardly move.
        nice(10);
    }
    #[cfg(target_os = "linux")]
    let _ = std::fs::write("/proc/self/oom_score_adj", "1000");
}
