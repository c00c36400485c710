//! Puts frames in a window.

use std::sync::Arc;

use wgpu::rwh::RawDisplayHandle;

use super::blit::Blit;
use super::device::Gpu;
use super::fault::Fault;
use super::frame::Frame;
use super::texture::Layer;

pub struct Screen {
    window: Arc<dyn wgpu::DisplayAndWindowHandle>,
    attached: Option<Attached>,
}

struct Attached {
    surface: wgpu::Surface<'static>,
    window: Arc<dyn wgpu::DisplayAndWindowHandle>,
    gpu: Arc<Gpu>,
    configured: Option<[u32; 2]>,
}

impl Screen {
    pub fn new(window: Arc<impl wgpu::DisplayAndWindowHandle + 'static>) -> Self {
        Self { window, attached: None }
    }

    /// Fits `frame` into a window of `size` pixels. A window that is hidden or has no size is left alone,
    /// and so is one whose GPU was lost: the next frame comes with another.
    /// `before_present` is called only if the frame is sure to be presented.
    pub fn show(
        &mut self,
        frame: &Frame,
        size: [u32; 2],
        before_present: impl FnOnce(),
    ) -> Result<(), Fault> {
        if size.contains(&0) {
            return Ok(());
        }
        // A window has one surface at a time, so the old one goes first.
        let kept = self.attached.take().filter(|attached| Arc::ptr_eq(&attached.gpu, &frame.gpu));
        let mut attached = kept.map_or_else(|| self.attach(&frame.gpu), Ok)?;
        match attached.present(frame, size, before_present) {
            Ok(()) => self.attached = Some(attached),
            Err(Fault::Lost) => {}
            Err(fault) => return Err(fault),
        }
        Ok(())
    }

    /// Lets go of the GPU, so that a lost one can be opened again.
    pub fn detach(&mut self) {
        self.attached = None;
    }

    fn attach(&self, gpu: &Arc<Gpu>) -> Result<Attached, Fault> {
        // wgpu's own error is a dump of its internals.
        let surface =
            gpu.instance.create_surface(self.window.clone()).map_err(|_| cannot_draw(gpu, &*self.window))?;
        gpu.give_way_for(&surface);
        Ok(Attached { surface, window: self.window.clone(), gpu: gpu.clone(), configured: None })
    }
}

fn cannot_draw(gpu: &Gpu, window: &dyn wgpu::DisplayAndWindowHandle) -> Fault {
    let advice = match window.display_handle().map(|display| display.as_raw()) {
        Ok(RawDisplayHandle::Wayland(_)) => {
            "a Wayland window; unset WAYLAND_DISPLAY to use X11, or try --headless"
        }
        _ => "this window; try --headless",
    };
    Fault::Refused(format!("{} cannot draw to {advice}", gpu.name()))
}

impl Attached {
    fn present(&mut self, frame: &Frame, size: [u32; 2], before_present: impl FnOnce()) -> Result<(), Fault> {
        use wgpu::CurrentSurfaceTexture as Current;
        if self.gpu.is_lost() {
            return Err(Fault::Lost);
        }
        // A second try is for a surface that went out of date since it was configured.
        for _ in 0..2 {
            if self.configured != Some(size) {
                self.configure(size)?;
            }
            match self.gpu.checked(|| self.surface.get_current_texture())? {
                Current::Success(image) | Current::Suboptimal(image) => {
                    let layer = Layer::of(&image.texture, 0, 0);
                    let how = if frame.size() == size { Blit::Opaque } else { Blit::Fit };
                    let drawn = self.gpu.submit("window", |encoder| {
                        self.gpu.blitter.draw(encoder, how, &frame.view, &layer)
                    })?;
                    before_present();
                    self.gpu.checked(|| self.gpu.queue.present(image))?;
                    // Waiting also frees what the frame used, which nothing else would while the picture is still.
                    return self.gpu.wait(Some(drawn));
                }
                Current::Outdated => self.configured = None,
                Current::Lost => return Err(Fault::Lost),
                Current::Timeout | Current::Occluded | Current::Validation => break,
            }
        }
        Ok(())
    }

    fn configure(&mut self, size: [u32; 2]) -> Result<(), Fault> {
        use wgpu::TextureFormat::{Bgra8Unorm, Rgba8Unorm};
        let Gpu { adapter, device, submitting, .. } = &*self.gpu;
        let offered = self.surface.get_capabilities(adapter);
        // A format without sRGB encoding shows the shader's numbers as they are.
        let format = offered.formats.iter().copied().find(|format| matches!(format, Bgra8Unorm | Rgba8Unorm));
        let (Some(format), Some(default)) =
            (format, self.surface.get_default_config(adapter, size[0], size[1]))
        else {
            return Err(cannot_draw(&self.gpu, &*self.window));
        };
        // Presenting holds up the whole device, so prefer the mode that never waits for the display.
        let never_waits =
            offered.present_modes.iter().copied().find(|&mode| mode == wgpu::PresentMode::Mailbox);
        let present_mode = never_waits.unwrap_or(wgpu::PresentMode::Fifo);
        let _turn = submitting.lock();
        self.gpu.checked(|| {
            self.surface.configure(device, &wgpu::SurfaceConfiguration { format, present_mode, ..default })
        })?;
        self.configured = Some(size);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::ptr::NonNull;

    use wgpu::rwh::*;

    use super::*;

    /// On Wayland, but of a kind that no driver takes.
    struct Foreign;

    impl HasDisplayHandle for Foreign {
        fn display_handle(&self) -> Result<DisplayHandle<'_>, HandleError> {
            // SAFETY: a display is not used once its window has been refused.
            Ok(unsafe { DisplayHandle::borrow_raw(WaylandDisplayHandle::new(NonNull::dangling()).into()) })
        }
    }

    impl HasWindowHandle for Foreign {
        fn window_handle(&self) -> Result<WindowHandle<'_>, HandleError> {
            // SAFETY: it holds only a number.
            Ok(unsafe { WindowHandle::borrow_raw(WebWindowHandle::new(1).into()) })
        }
    }

    #[test]
    fn a_window_that_the_driver_refuses_gets_advice() {
        let gpu = Gpu::open().unwrap();
        let fault = Screen::new(Arc::new(Foreign)).attach(&gpu).err().unwrap();
        let advice = "unset WAYLAND_DISPLAY to use X11, or try --headless";
        assert_eq!(fault.to_string(), format!("{} cannot draw to a Wayland window; {advice}", gpu.name()));
    }
}
