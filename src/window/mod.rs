//! The native window: shows each picture as soon as it is finished, and passes keys and the pointer to the engine.
//!
//! It wakes only for events. The engine never waits for it, so a hidden window holds nothing up.

mod actions;
mod input;
mod keys;
mod monitors;
mod title;
mod watches;

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Context;
use tokio::sync::broadcast::error::RecvError;
use winit::application::ApplicationHandler;
use winit::dpi::PhysicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Fullscreen, Window, WindowId};

use crate::engine::Engine;
use crate::gpu::Screen;
use crate::playground::{ClientId, Command};
use crate::project::WindowConfig;
use crate::scene::Pointer;
use actions::Actions;
use input::{InputReader, Intent};
use keys::HeldKeys;
use watches::Watches;

const MONITOR_PERIOD: Duration = Duration::from_secs(1);

/// A connection to the desktop. It must be made on the main thread.
pub struct Desktop {
    event_loop: EventLoop<()>,
}

impl Desktop {
    /// The error says why there is no display.
    pub fn connect() -> anyhow::Result<Self> {
        let event_loop = EventLoop::new().map_err(|error| {
            // winit puts a place in its own source before the reason.
            let message = error.to_string();
            anyhow::anyhow!(message.split_once(": ").map_or(&*message, |(_, reason)| reason).to_owned())
        })?;
        Ok(Self { event_loop })
    }

    /// Each one's number, and what it is.
    pub fn monitors(self) -> anyhow::Result<Vec<(String, String)>> {
        monitors::list(self.event_loop)
    }

    /// Shows the engine's picture until the window is closed, and then calls `close`.
    pub fn show(self, engine: &Engine, config: &WindowConfig, close: &dyn Fn()) -> anyhow::Result<()> {
        // Any of the engine's events may change the title.
        let (proxy, mut events) = (self.event_loop.create_proxy(), engine.events());
        std::thread::spawn(move || {
            while !matches!(events.blocking_recv(), Err(RecvError::Closed)) && proxy.send_event(()).is_ok() {}
        });
        let mut app = Application { engine, config, close, viewer: None };
        self.event_loop.run_app(&mut app).context("the window failed")?;
        app.viewer.transpose().context("cannot open a window").map(drop)
    }
}

struct Application<'a> {
    engine: &'a Engine,
    config: &'a WindowConfig,
    close: &'a dyn Fn(),
    viewer: Option<anyhow::Result<Viewer>>,
}

impl ApplicationHandler for Application<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let open = || Viewer::open(event_loop, self.engine.clone(), self.config);
        if self.viewer.get_or_insert_with(open).is_err() {
            event_loop.exit();
        }
    }

    fn user_event(&mut self, _: &ActiveEventLoop, (): ()) {
        if let Some(Ok(viewer)) = &mut self.viewer {
            viewer.retitle();
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match (&mut self.viewer, event) {
            (_, WindowEvent::CloseRequested | WindowEvent::Destroyed) => event_loop.exit(),
            (Some(Ok(viewer)), event) => viewer.handle(&event),
            _ => {}
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface must go while the display is still there.
        self.viewer.take_if(|viewer| viewer.is_ok());
        // After Cmd-Q, macOS ends the process as soon as this returns.
        (self.close)();
    }
}

struct Viewer {
    engine: Engine,
    screen: Screen,
    window: Arc<Window>,
    /// In pixels.
    size: [u32; 2],
    /// The picture's size, if it does not follow the window's.
    canvas: Option<[u32; 2]>,
    hidden: bool,
    monitor_asked: Instant,
    /// Whether the last frame could not be shown, so that a fault that comes with every frame is logged once.
    failing: bool,
    input: InputReader,
    keys: HeldKeys,
    actions: Actions,
    watches: Watches,
    /// Of the watches, as the title has it.
    caption: String,
    /// As it was last set.
    title: String,
}

impl Viewer {
    fn open(event_loop: &ActiveEventLoop, engine: Engine, config: &WindowConfig) -> anyhow::Result<Self> {
        let monitor = config.monitor.map(|number| monitors::find(event_loop, number)).transpose()?;
        let title = title::of(&engine, "");
        let mut attributes = Window::default_attributes()
            .with_title(&title)
            // From the start: Weston 10 shows nothing of a window that goes full screen just after its first frame.
            .with_fullscreen(config.fullscreen.then(|| Fullscreen::Borderless(monitor.clone())))
            .with_inner_size(PhysicalSize::<u32>::from(config.size));
        attributes.position = monitor.map(|monitor| monitors::centred(&monitor, config.size));
        let window = Arc::new(event_loop.create_window(attributes)?);
        let screen = Screen::new(window.clone());

        let shown = Arc::downgrade(&window);
        let redraw = move || {
            if let Some(window) = shown.upgrade() {
                window.request_redraw();
            }
        };
        let watches = Watches::start(engine.clone(), redraw.clone())?;
        let look = watches.waker();
        look();
        engine.on_frame(move || {
            redraw();
            look();
        });

        let actions = Actions::start(engine.clone())?;
        let mut viewer = Self {
            title,
            watches,
            caption: String::new(),
            engine,
            screen,
            window,
            size: [0, 0],
            canvas: config.canvas,
            hidden: false,
            monitor_asked: Instant::now(),
            failing: false,
            input: InputReader::default(),
            keys: HeldKeys::default(),
            actions,
        };
        viewer.fit();
        Ok(viewer)
    }

    fn handle(&mut self, event: &WindowEvent) {
        match event {
            WindowEvent::RedrawRequested => self.present(),
            WindowEvent::Resized(_) => self.fit(),
            WindowEvent::Moved(_) => self.follow_monitor(),
            WindowEvent::Occluded(hidden) => {
                self.hidden = *hidden;
                self.window.request_redraw();
            }
            _ => self.take_input(event),
        }
    }

    fn take_input(&mut self, event: &WindowEvent) {
        let reads_keys = self.engine.reads_keys();
        let intent = self.input.read(event, self.size, self.canvas.unwrap_or(self.size), reads_keys);
        let is_shortcut = matches!(intent, Some(Intent::Act(_) | Intent::ToggleFullscreen));
        self.keys.read(event, reads_keys && !is_shortcut).into_iter().for_each(|key| self.engine.post(key));
        match intent {
            Some(Intent::Point(Pointer { position, down })) => {
                self.engine.post(Command::Pointer { client: ClientId::default(), position, down })
            }
            Some(Intent::Zoom { by }) => self.engine.post(Command::Zoom { client: ClientId::default(), by }),
            Some(Intent::Act(action)) => self.actions.queue(action),
            Some(Intent::ToggleFullscreen) => self.set_fullscreen(self.window.fullscreen().is_none()),
            Some(Intent::LeaveFullscreen) => self.set_fullscreen(false),
            None => {}
        }
    }

    fn present(&mut self) {
        let Some(frame) = self.engine.latest() else { return self.screen.detach() };
        if self.hidden {
            return;
        }
        let insets = self.watches.insets.load_full();
        let frame = if insets.pictures.is_empty() {
            frame
        } else {
            frame.with_insets(&insets.pictures).unwrap_or(frame)
        };
        if self.caption != insets.caption {
            self.caption.clone_from(&insets.caption);
            self.retitle();
        }
        // Wayland holds back the next redraw until the frame that this announces is seen, so one must follow.
        let shown = self.screen.show(&frame, self.size, || self.window.pre_present_notify());
        if frame.gpu().is_lost() {
            self.engine.report_loss();
        }
        // A Wayland window has no monitor until it has been drawn, and hears of no move to another.
        if self.monitor_asked.elapsed() > MONITOR_PERIOD {
            self.follow_monitor();
        }
        if let (Err(fault), false) = (&shown, self.failing) {
            tracing::error!("{fault}");
        }
        self.failing = shown.is_err();
    }

    fn retitle(&mut self) {
        let title = title::of(&self.engine, &self.caption);
        if title != self.title {
            self.window.set_title(&title);
            self.title = title;
        }
    }

    fn fit(&mut self) {
        self.size = self.window.inner_size().into();
        if self.canvas.is_none() {
            self.engine.resize(self.size);
        }
        // The desktop has its own ways into full screen and out of it.
        self.window.set_cursor_visible(self.window.fullscreen().is_none());
        self.follow_monitor();
        self.window.request_redraw();
    }

    fn follow_monitor(&mut self) {
        self.monitor_asked = Instant::now();
        if let Some(millihertz) =
            self.window.current_monitor().and_then(|monitor| monitor.refresh_rate_millihertz())
        {
            self.engine.set_refresh_rate(f64::from(millihertz) / 1000.0);
        }
    }

    fn set_fullscreen(&self, on: bool) {
        self.window.set_fullscreen(on.then_some(Fullscreen::Borderless(None)));
        self.window.set_cursor_visible(!on);
    }
}
