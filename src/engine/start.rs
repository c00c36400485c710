//! Puts the engine together and starts its threads.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};

use rayon::prelude::*;

use super::catalog::{Listing, unknown_effect};
use super::clock::Timekeeper;
use super::handle::Engine;
use super::loader::{Loader, Request, Watched};
use super::player::Setting;
use super::renderer::{Command, Renderer};
use super::report::{Error, Status};
use super::shared::Shared;
use crate::effect::Mouse;
use crate::gpu::Gpu;
use crate::params::Store;
use crate::project::{Config, EffectFile, Keeper, Memory, Project};
use crate::scene::Host;
use crate::shader::Compiler;

#[derive(Clone, Debug)]
pub struct Options {
    pub effect: Option<String>,
    pub size: [u32; 2],
    pub paused: bool,
    pub memory: Memory,
}

impl Engine {
    /// Returns once every effect has had its first load and the GPU is open.
    pub fn start(project: Project, config: &Config, options: Options) -> Result<Self, Error> {
        let opening = std::thread::spawn(Gpu::open);
        let effects = project.effects();
        let names = effects.iter().map(|file| file.name.as_str());
        let is_known = |name: &String| names.clone().any(|known| known == name);
        if let Some(name) = options.effect.as_ref().filter(|name| !is_known(name)) {
            return Err(unknown_effect(name, names));
        }

        let store = Arc::new(Store::default());
        store.configure(&config.params);
        let keeper = Keeper::open(&project, &store, options.memory);
        let choices = [
            options.effect,
            keeper.last_effect(),
            config.effect.clone(),
            effects.first().map(|file| file.name.clone()),
        ];
        let active = choices.into_iter().flatten().find(is_known).unwrap_or_default();
        keeper.remember_effect(&active);

        let (loader, requests) = mpsc::channel();
        let changes = loader.clone();
        let watcher =
            project.watch(config.engine.poll, move |paths| _ = changes.send(Request::Changed(paths)));
        let watcher = watcher.map_err(|error| Error::Unavailable(error.to_string()))?;
        let files = Arc::new(Watched { project: project.clone(), watcher });
        let compiler = Compiler::default();
        let load = |file: &EffectFile| {
            Listing::load(file.clone(), files.clone(), &compiler, config.engine.loop_budget)
        };
        let listings: Vec<_> = effects.par_iter().map(load).collect();
        let catalog = listings.into_iter().map(|listing| (listing.file.name.clone(), listing)).collect();
        let gpu = opening.join().expect("opening the GPU does not panic").map_err(Error::Unavailable)?;

        let clock = Timekeeper::new(options.paused);
        let shared = Arc::new(Shared::new(project, store.clone(), keeper.clone(), clock));
        let (version, size) = (env!("CARGO_PKG_VERSION").to_owned(), options.size);
        shared.progress.lock().status = Status { version, adapter: gpu.name(), size, ..Status::default() };
        shared.write(|library| {
            (library.catalog, library.active, library.config) = (catalog, active, config.clone())
        });

        let (renderer, commands) = mpsc::channel();
        let wake = waker(&renderer);
        let host = Host { files: files.clone(), wake: wake.clone() };
        store.listen(move |_| wake());
        let losses = loader.clone();
        let setting = Setting { store, clock, size, mouse: Mouse::default() };
        let rendering = Renderer::new(
            shared.clone(),
            setting,
            host,
            Box::new(move |loss| _ = losses.send(Request::Lost(loss))),
        );

        let engine = Self::new(shared.clone(), loader.clone(), renderer.clone());
        let mut loading = Loader {
            shared,
            files,
            compiler,
            gpu,
            size,
            requests: loader,
            renderer,
            state: Default::default(),
        };
        loading.begin();
        keeper.loaded();
        loading.shared.review();
        spawn("renderer", move || rendering.run(&commands));
        spawn("loader", move || loading.run(&requests));
        Ok(engine)
    }
}

/// Wakes the renderer, with at most one command in its queue however often it is called.
fn waker(renderer: &mpsc::Sender<Command>) -> Arc<dyn Fn() + Send + Sync> {
    let (renderer, is_queued) = (renderer.clone(), Arc::new(AtomicBool::new(false)));
    Arc::new(move || {
        if !is_queued.swap(true, Ordering::SeqCst) {
            let is_queued = is_queued.clone();
            let _ = renderer.send(Command::Now(Box::new(move |_| is_queued.store(false, Ordering::SeqCst))));
        }
    })
}

fn spawn(name: &str, work: impl FnOnce() + Send + 'static) {
    // A software driver compiles on the thread that draws, and recurses as it does.
    let thread = std::thread::Builder::new().name(name.into()).stack_size(64 << 20);
    thread.spawn(work).expect("the system can start a thread");
}
