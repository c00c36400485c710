//! A playground driven by hand on the caller's thread: no watcher and no wall clock, so every run is the same.

use std::sync::Arc;

use super::Soundtrack;
use super::jobs::JobRunner;
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::gpu::{Fault, Frame, Gpu, Offset, Pixels};
use crate::playground::{Error, Outcome, Playground, ROUNDING, Sound, Stamp, Timeline};
use crate::project::{Config, Project};
use crate::renderer::{Drawing, PassTime, Renderer, View};
use crate::sound::Track;

/// What to play.
#[derive(Clone)]
pub struct Setup {
    pub project: Project,
    pub config: Config,
    pub effect: String,
    pub size: [u32; 2],
    pub timeline: Timeline,
    pub track: Option<Arc<Track>>,
    /// A recording goes on past its broken saves and endless loops, as the performance did.
    pub tolerates_faults: bool,
    pub drawing: Drawing,
}

pub struct Offline {
    setup: Setup,
    playground: Playground,
    renderer: Renderer,
    job_runner: JobRunner,
    soundtrack: Option<Soundtrack>,
    /// The playground's revision when it was last found free of errors.
    checked: Option<u64>,
}

impl Offline {
    /// Loads the effect, and plays what the timeline has at zero.
    pub fn open(setup: Setup) -> anyhow::Result<Self> {
        let opening = std::thread::spawn(Gpu::open);
        Self::open_on(setup, || opening.join().expect("opening the GPU does not panic"))
    }

    /// Another run of the same from zero, on the same GPU.
    pub fn open_again(&self) -> anyhow::Result<Self> {
        let gpu = self.playground.gpu().ok_or(Fault::Lost)?;
        Self::open_on(self.setup.clone(), || Ok(gpu.clone()))
    }

    fn open_on(setup: Setup, gpu: impl FnOnce() -> Result<Arc<Gpu>, String>) -> anyhow::Result<Self> {
        let Setup { project, config, effect, size, timeline, track, tolerates_faults, drawing } =
            setup.clone();
        let mut playground = Playground::new(project.effects(), &effect, config, size);
        playground.play(timeline, false);
        playground.listen(track.clone().map_or(Sound::None, Sound::Track));
        let mut offline = Self {
            setup,
            playground,
            renderer: Renderer::new(drawing),
            job_runner: JobRunner::new(&project, None),
            soundtrack: track.map(Soundtrack::new),
            checked: None,
        };
        offline.run_jobs();
        let gpu = gpu();
        if offline.playground.store().snapshot(&effect).is_none() && !tolerates_faults {
            return Err(offline.playground.why_not_running(&effect).into());
        }
        offline.playground.complete(Outcome::Opened(gpu.map_err(Error::Unavailable)?));
        offline.advance_to(0.0)?;
        Ok(offline)
    }

    /// Runs the steps, transitions and cues up to `time`, which never goes back.
    pub fn advance_to(&mut self, time: f64) -> anyhow::Result<()> {
        self.advance(Stamp::at(time))
    }

    fn advance(&mut self, mut goal: Stamp) -> anyhow::Result<()> {
        loop {
            self.run_jobs();
            self.check()?;
            if let Some(soundtrack) = &mut self.soundtrack {
                soundtrack.follow(self.playground.clock());
            }
            // A cue that only rounding puts after a frame belongs to it.
            goal = self
                .playground
                .next_cue()
                .filter(|cue| (0.0..ROUNDING).contains(&(cue.0 - goal.0)))
                .unwrap_or(goal);
            if !self.playground.has_changes() && !self.playground.is_behind(goal) {
                return Ok(());
            }
            for turn in self
                .playground
                .advance(goal, self.renderer.simulates() || self.playground.accumulates_sound())
            {
                self.renderer.play(turn);
            }
            self.hear_renderer()?;
        }
    }

    fn run_jobs(&mut self) {
        while let jobs = self.playground.take_jobs()
            && !jobs.is_empty()
        {
            self.job_runner.run_all(jobs).into_iter().for_each(|outcome| self.playground.complete(outcome));
        }
        // Nothing is kept, and nobody waits.
        drop((self.playground.take_notices(), self.playground.take_answers()));
    }

    /// Opening another GPU would start every simulation again in the middle of a clip.
    fn hear_renderer(&mut self) -> Result<(), Error> {
        for outcome in self.renderer.take_outcomes() {
            if let Outcome::Lost = outcome {
                return Err(Fault::Lost.into());
            }
            self.playground.complete(outcome);
        }
        Ok(())
    }

    fn check(&mut self) -> anyhow::Result<()> {
        for remark in self.playground.take_remarks() {
            match remark.outcome {
                Err(Error::Broken(_)) if self.setup.tolerates_faults => remark.log(),
                _ => remark.into_result()?,
            }
        }
        let revision = Some(self.playground.revision());
        if self.setup.tolerates_faults || std::mem::replace(&mut self.checked, revision) == revision {
            return Ok(());
        }
        let errors: Diagnostics = self.diagnostics().into_iter().filter(Diagnostic::is_error).collect();
        if errors.is_empty() { Ok(()) } else { Err(Error::Broken(errors).into()) }
    }

    /// The pixels can be waited for on another thread.
    pub fn capture(&mut self, view: &View) -> anyhow::Result<Pixels> {
        let frame = self.draw(None)?;
        if view.is_finished() {
            return Ok(frame.pixels(None).map_err(Error::from)?);
        }
        let player = self.renderer.player(None);
        let player = player.ok_or_else(|| self.playground.why_not_running(self.playground.active()))?;
        Ok(player.capture(view, None)?)
    }

    /// The picture is the mean of a `draw` for each of these. Only a supersampled one has several.
    pub fn offsets(&self) -> Vec<Option<Offset>> {
        self.renderer.offsets()
    }

    pub fn draw(&mut self, offset: Option<Offset>) -> anyhow::Result<Frame> {
        let frame = self.renderer.draw_at(offset);
        self.hear_renderer()?;
        self.check()?;
        let frame = frame.filter(|_| {
            self.setup.tolerates_faults
                || self.renderer.active().is_some_and(|player| player.picture().is_some())
        });
        Ok(frame.ok_or_else(|| self.playground.why_not_running(self.playground.active()))?)
    }

    /// Runs one whole frame, a step and a draw, and waits for it. With `timed`, gives each pass's time too,
    /// which slows the frame.
    pub fn frame(&mut self, timed: bool) -> anyhow::Result<Vec<PassTime>> {
        self.renderer.is_timed = timed;
        self.advance(Stamp(self.playground.clock().now().0 + 1.0))?;
        self.renderer.forget_pictures();
        self.draw(None)?;
        self.renderer.wait();
        self.hear_renderer()?;
        Ok(self.renderer.active().filter(|_| timed).map(|player| player.pass_times()).unwrap_or_default())
    }

    /// The track that it hears, up to the time that it has reached.
    pub fn soundtrack(&self) -> Option<&Soundtrack> {
        self.soundtrack.as_ref()
    }

    /// The picture's, whatever size effects draw at.
    pub fn size(&self) -> [u32; 2] {
        self.playground.size()
    }

    pub fn adapter(&self) -> String {
        self.playground.gpu().map(|gpu| gpu.name()).unwrap_or_default()
    }

    /// Of the effects that were needed.
    pub fn diagnostics(&self) -> Diagnostics {
        self.playground.diagnostics()
    }
}
