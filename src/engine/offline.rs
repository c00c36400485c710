//! One effect, driven by hand on the caller's thread: no watcher and no wall clock, so every run is the same.

use std::sync::{Arc, mpsc};

use super::catalog::{Listing, blame, declare, unknown_effect};
use super::clock::Timekeeper;
use super::inspect::{Pending, View};
use super::player::{Player, Setting};
use super::report::{Error, PassTime};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::effect::Mouse;
use crate::gpu::{Build, Gpu, Pixels, Run};
use crate::params::Store;
use crate::picture::{Picture, RawPicture};
use crate::project::{Config, Project};
use crate::scene::Host;
use crate::shader::Compiler;

pub struct Offline {
    player: Player,
    setting: Setting,
    woken: mpsc::Receiver<()>,
}

impl Offline {
    /// Loads the effect and declares it in the store. Apply values next: the first frame resets with them.
    pub fn open(
        project: &Project,
        config: &Config,
        store: &Arc<Store>,
        effect: &str,
        size: [u32; 2],
    ) -> Result<Self, Error> {
        let effects = project.effects();
        let file = effects.iter().find(|file| file.name == effect);
        let file =
            file.ok_or_else(|| unknown_effect(effect, effects.iter().map(|file| file.name.as_str())))?;
        let files = Arc::new(project.clone());
        let opening = std::thread::spawn(Gpu::open);
        let listing =
            Listing::load(file.clone(), files.clone(), &Compiler::default(), config.engine.loop_budget);
        let gpu = opening.join().expect("opening the GPU does not panic");
        let plan = listing.plan.as_ref().ok_or_else(|| Error::Broken(listing.diagnostics()))?;
        let gpu = gpu.map_err(Error::Unavailable)?;
        let build = Build::new(&gpu, plan, &|| true).expect("it is always wanted");
        let build = build.map_err(|error| Error::Broken(blame(effect, [error])))?;
        store.configure(&config.params);
        declare(store, effect, plan, size, gpu.max_buffer());
        let misfits = store.config_misfits(effect);
        if !misfits.is_empty() {
            return Err(Error::Broken(
                misfits.iter().map(|misfit| config.diagnose(effect, misfit)).collect(),
            ));
        }

        let (wake, woken) = mpsc::channel();
        let host = Host { files, wake: Arc::new(move || _ = wake.send(())) };
        let setting =
            Setting { store: store.clone(), clock: Timekeeper::new(false), size, mouse: Mouse::default() };
        Ok(Self { player: Player::new(effect, Arc::new(build), &host), setting, woken })
    }

    /// Runs the steps and transitions up to `time`, which never goes back.
    pub fn advance_to(&mut self, time: f64) -> Result<(), Error> {
        self.advance(Timekeeper::position_at(time).max(self.setting.clock.position), false)
    }

    pub fn picture(&mut self, view: &View) -> Result<Pending<Picture>, Error> {
        Ok(Pending { pixels: self.capture(view)?, finish: Pixels::picture })
    }

    pub fn raw_picture(&mut self, view: &View) -> Result<Pending<RawPicture>, Error> {
        Ok(Pending { pixels: self.capture(view)?, finish: Pixels::raw })
    }

    /// Runs one whole frame, a step and a draw, and waits for it. With `timed`, gives each pass's time too,
    /// which slows the frame.
    pub fn frame(&mut self, timed: bool) -> Result<Vec<PassTime>, Error> {
        self.advance(self.setting.clock.position + 1.0, timed)?;
        self.player.draw(&self.setting, Run { calls: None, timed })?;
        self.player.runner.wait()?;
        Ok(if timed { self.player.pass_times() } else { Vec::new() })
    }

    pub fn adapter(&self) -> String {
        self.player.runner.build().gpu.name()
    }

    pub fn warnings(&self) -> Diagnostics {
        blame(
            &self.player.effect,
            self.player.plan().warnings.iter().cloned().chain(self.player.scenes.diagnostics()),
        )
    }

    fn advance(&mut self, goal: f64, timed: bool) -> Result<(), Error> {
        self.catch_up()?;
        Ok(self.player.advance(&mut self.setting, goal, None, timed)?)
    }

    fn capture(&mut self, view: &View) -> Result<Pixels, Error> {
        self.catch_up()?;
        self.player.capture(&self.setting, view, None)
    }

    /// Follows the values, and waits for all that they ask to have loaded.
    fn catch_up(&mut self) -> Result<(), Error> {
        self.player.follow(&self.setting);
        while self.player.scenes.are_loading() && self.woken.recv().is_ok() {
            self.player.follow(&self.setting);
        }
        let errors = blame(
            &self.player.effect,
            self.player.scenes.diagnostics().into_iter().filter(Diagnostic::is_error),
        );
        if errors.is_empty() { Ok(()) } else { Err(Error::Broken(errors)) }
    }
}
