//! `cutwater run`: the window and the server.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock, mpsc};
use std::time::Duration;

use anyhow::Result;

use super::signal::{INTERRUPTED, exit, exit_code, on_stop};
use super::terminal::{self, broken};
use crate::engine::{Engine, Options, Script};
use crate::picture::parse_size;
use crate::project::{Config, Memory, Project, ServerConfig};
use crate::server::Server;
use crate::sound::is_sound;
use crate::stream::{self, Stream};
use crate::video::camera;
use crate::window::Desktop;

/// What a project with no effect of its own starts with.
const FIRST_SHOWN: &str = "cut";

#[derive(clap::Args)]
pub struct RunArgs {
    /// A project's folder, or one shader file
    #[arg(default_value = ".")]
    path: PathBuf,
    /// The effect to start with
    #[arg(long, value_name = "NAME")]
    effect: Option<String>,
    /// Start from a preset of that effect
    #[arg(long, value_name = "NAME")]
    preset: Option<String>,
    /// Play a recording, or a JSON list of timed commands. Live values are then not saved
    #[arg(long, value_name = "FILE")]
    timeline: Option<PathBuf>,
    /// Play the timeline over and over
    #[arg(long = "loop", requires = "timeline")]
    looping: bool,
    /// Write all that happens to a new file, which `--timeline` plays. It keeps the signals of sound, but no soundtrack
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Where the panel and the API listen; port 0 picks a free one [default: 127.0.0.1:7878]
    #[arg(long, value_name = "ADDR", value_parser = ServerConfig::address)]
    listen: Option<String>,
    /// The window's size, and the picture's unless there is a canvas [default: 1280x720]
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    size: Option<[u32; 2]>,
    /// The picture's size, whatever the window's
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    canvas: Option<[u32; 2]>,
    /// The screen to open on: its number in `cutwater devices`
    #[arg(long, value_name = "N")]
    monitor: Option<usize>,
    /// Send the picture and the sound to an rtmp://, rtmps:// or srt:// URL, or to a new file
    #[arg(long, value_name = "URL|FILE")]
    stream: Option<String>,
    /// The most kilobits a second in a stream [default: 6000 for a URL]
    #[arg(long, value_name = "KBITS")]
    bitrate: Option<u32>,
    /// Open no window
    #[arg(long)]
    headless: bool,
    /// Start with the clock stopped
    #[arg(long)]
    paused: bool,
    /// Start shaders' `time` again at zero after this long, or never for 0 [default: 28800]
    #[arg(long, value_name = "SECONDS", value_parser = super::offline::seconds)]
    wrap: Option<f64>,
    /// Neither read nor save live values
    #[arg(long)]
    fresh: bool,
    /// Fill the screen and hide the cursor
    #[arg(long)]
    fullscreen: bool,
    /// Require this token of every request
    #[arg(long, value_name = "TEXT")]
    token: Option<String>,
    /// Refuse writes to files and presets, and save no live values
    #[arg(long)]
    controls_only: bool,
    /// Receive OSC on this UDP port of loopback, or address and port
    #[arg(long, value_name = "ADDR", value_parser = ServerConfig::address)]
    osc: Option<String>,
    /// Send changes back to those who send OSC, on this port; 0 for the one that each sends from
    #[arg(long, value_name = "PORT")]
    osc_reply: Option<u16>,
    /// Hear a sound file, which also plays aloud, or `default` (the microphone), `system` or one of `cutwater devices`
    #[arg(long, value_name = "FILE|DEVICE")]
    audio: Option<String>,
    /// Open a camera for the source `camera`: the first, or one of `cutwater devices`
    #[arg(long, value_name = "DEVICE", num_args = 0..=1, default_missing_value = camera::DEFAULT)]
    camera: Option<String>,
    /// Look for saves on a timer, for folders that send no events
    #[arg(long)]
    poll: bool,
}

struct Services {
    engine: Engine,
    stream: Option<Stream>,
}

impl Services {
    /// Saves and finishes all that a clean exit must. A second call does no harm.
    fn close(&self) {
        self.engine.close();
        self.close_stream();
    }

    /// Ends the process as a failure if its file is not whole.
    fn close_stream(&self) {
        if let Some(Err(error)) = self.stream.as_ref().map(Stream::close) {
            terminal::failure(&error);
            exit(exit_code(1));
        }
    }
}

impl RunArgs {
    pub fn run(self) -> Result<()> {
        terminal::date_lines();
        let (project, named) = open(&self.path)?;
        let config = self.override_config(project.config().map_err(broken)?, &project);
        let server = Server::bind(&config.server)?;
        let stream = stream::Settings::of(&config)?;
        let script = self.timeline.as_deref().map(Script::read).transpose()?;
        // What a timeline or a visitor sets must not take the place of what the owner has tuned.
        let memory = if self.fresh {
            Memory::Fresh
        } else if script.is_some() || config.server.controls_only {
            Memory::Read
        } else {
            Memory::Keep
        };
        let Self { effect, paused, preset, looping, record, .. } = self;
        let options = Options { effect: effect.or(named), paused, memory, preset, script, looping, record };

        let started = Arc::new(OnceLock::new());
        close_on_signal(started.clone())?;
        // Only the main thread may reach the desktop, and it does so while the GPU opens.
        let (engine, desktop) = std::thread::scope(|scope| {
            let engine = scope.spawn(|| Engine::start(project, &config, options, server.runtime()));
            let desktop = (!config.window.headless).then(Desktop::connect);
            (engine.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), desktop)
        });
        let engine = engine?;
        let stream = stream.map(|settings| Stream::start(&engine, settings));
        let running = started.get_or_init(|| Services { engine, stream });

        let desktop = desktop.and_then(|desktop| {
            desktop
                .inspect_err(|reason| tracing::info!("Running headless, as there is no display: {reason:#}"))
                .ok()
        });
        let serving = started.clone();
        std::thread::spawn(move || {
            if let Err(error) = serve(server, &serving.wait().engine) {
                terminal::failure(&error);
                serving.wait().close();
                exit(1);
            }
        });
        let Some(desktop) = desktop else {
            loop {
                std::thread::park();
            }
        };
        let shown = desktop.show(&running.engine, &config.window, &|| running.close());
        running.close();
        shown
    }

    /// The config, with the flags in place of what it says.
    fn override_config(&self, mut config: Config, project: &Project) -> Config {
        let Config { effect, server, window, stream, engine, .. } = &mut config;
        if effect.is_none() && project.effects().iter().all(|effect| !effect.on_disk) {
            *effect =
                project.effects().into_iter().map(|effect| effect.name).find(|name| name == FIRST_SHOWN);
        }
        server.listen = self.listen.as_ref().unwrap_or(&server.listen).clone();
        server.token = self.token.clone().or(server.token.take());
        server.osc = self.osc.clone().or(server.osc.take());
        server.osc_reply = self.osc_reply.or(server.osc_reply);
        server.controls_only |= self.controls_only;
        window.size = self.size.unwrap_or(window.size);
        window.canvas = self.canvas.or(window.canvas);
        window.monitor = self.monitor.or(window.monitor);
        window.fullscreen |= self.fullscreen;
        window.headless |= self.headless;
        // The config's files are in the project, and a flag's in the working folder.
        let in_project = |name: Option<String>, is_file: fn(&str) -> bool| {
            let root = dunce::simplified(project.root());
            name.map(|name| if is_file(&name) { root.join(name).display().to_string() } else { name })
        };
        stream.to = self.stream.clone().or(in_project(stream.to.take(), |to| !to.contains("://")));
        stream.bitrate = self.bitrate.or(stream.bitrate);
        engine.audio = self.audio.clone().or(in_project(engine.audio.take(), is_sound));
        engine.camera = self.camera.clone().or(engine.camera.take());
        engine.poll |= self.poll;
        engine.wrap = self.wrap.unwrap_or(engine.wrap);
        config
    }
}

fn serve(server: Server, engine: &Engine) -> Result<()> {
    if let Some(effect) = engine.effects().iter().find(|effect| effect.active && effect.builtin) {
        tracing::info!(
            "`{0}` is built in; `cutwater copy {0}` puts its files here for you to edit",
            effect.name
        );
    }
    engine.autosave().wait_until_safe();
    server.serve(engine.clone())
}

/// The project at `path`. For an effect of the project in the working folder: that project, and the effect's name.
fn open(path: &Path) -> Result<(Project, Option<String>)> {
    if let Ok(here) = Project::open(Path::new("."))
        && let Some(effect) = here.effect_at(path)
    {
        return Ok((here, Some(effect.name)));
    }
    Ok((Project::open(path)?, None))
}

/// Ctrl-C saves what is unsaved and ends the run, even if the engine never gets as far as starting.
fn close_on_signal(started: Arc<OnceLock<Services>>) -> Result<()> {
    const PATIENCE: Duration = Duration::from_secs(10);
    Ok(on_stop(move || {
        let (closing, (sender, closed)) = (started.clone(), mpsc::channel());
        std::thread::spawn(move || {
            closing.wait().engine.close();
            sender.send(())
        });
        let code = closed.recv_timeout(PATIENCE).map_or(INTERRUPTED, |()| 0);
        // It has a longer limit of its own, and needs nothing of the engine.
        if let Some(running) = started.get() {
            running.close_stream();
        }
        exit(exit_code(code));
    })?)
}
