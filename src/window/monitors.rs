//! The screens, numbered from 1 and from the left.

use anyhow::Context;
use winit::application::ApplicationHandler;
use winit::dpi::{PhysicalPosition, Position};
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::monitor::MonitorHandle;
use winit::window::WindowId;

/// Each one's number, and what it is.
pub fn list(event_loop: EventLoop<()>) -> anyhow::Result<Vec<(String, String)>> {
    /// winit tells of monitors only inside its loop.
    struct Lister(Vec<(String, String)>);
    impl ApplicationHandler for Lister {
        fn resumed(&mut self, event_loop: &ActiveEventLoop) {
            self.0 = described(event_loop).collect();
            event_loop.exit();
        }
        fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, _: WindowEvent) {}
    }
    let mut lister = Lister(Vec::new());
    event_loop.run_app(&mut lister)?;
    Ok(lister.0)
}

pub fn find(event_loop: &ActiveEventLoop, number: usize) -> anyhow::Result<MonitorHandle> {
    numbered(event_loop).find_map(|(own, monitor)| (own == number).then_some(monitor)).with_context(|| {
        let known: Vec<_> =
            described(event_loop).map(|(number, about)| format!("{number} is {about}")).collect();
        format!("there is no monitor {number} ({})", known.join("; "))
    })
}

/// Where a window of `size` goes, with its corner on the monitor however large it is.
pub fn centred(monitor: &MonitorHandle, [width, height]: [u32; 2]) -> Position {
    let (corner, screen) = (monitor.position(), monitor.size());
    let margin = |screen: u32, window: u32| (screen.saturating_sub(window) / 2) as i32;
    let place = PhysicalPosition::new(
        corner.x + margin(screen.width, width),
        corner.y + margin(screen.height, height),
    );
    // macOS lays screens out in points, and winit would convert with the main screen's scale.
    if cfg!(target_os = "macos") {
        place.to_logical::<f64>(monitor.scale_factor()).into()
    } else {
        place.into()
    }
}

fn numbered(event_loop: &ActiveEventLoop) -> impl Iterator<Item = (usize, MonitorHandle)> {
    let mut monitors: Vec<_> = event_loop.available_monitors().collect();
    monitors.sort_by_key(|monitor| (monitor.position().x, monitor.position().y));
    (1..).zip(monitors)
}

fn described(event_loop: &ActiveEventLoop) -> impl Iterator<Item = (String, String)> {
    numbered(event_loop).map(|(number, monitor)| {
        let size = format!("{}x{}", monitor.size().width, monitor.size().height);
        let rate = monitor.refresh_rate_millihertz().map(|rate| format!("{:.0} Hz", f64::from(rate) / 1e3));
        let parts: Vec<_> = [monitor.name(), Some(size), rate].into_iter().flatten().collect();
        (number.to_string(), parts.join(", "))
    })
}
