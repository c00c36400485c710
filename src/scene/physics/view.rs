//! Between the picture and the tank.

use glam::{Mat4, Vec2};

use crate::scene::{Feed, Pointer, STEP, VIEW};

/// The number that holds the picture's width and height in metres.
pub const VIEW_SIZE: &str = "view_size";

/// The whole tank, as large as it fits, in the middle of the picture.
#[derive(Clone, Copy, Debug)]
pub struct TankView {
    centre: Vec2,
    size: Vec2,
}

impl TankView {
    pub fn new(tank: [f32; 2], pixels: [u32; 2]) -> Self {
        let tank = Vec2::from(tank);
        let pixels = Vec2::from(pixels.map(|side| side as f32));
        Self { centre: tank / 2.0, size: pixels * (tank / pixels).max_element() }
    }

    /// Feeds `VIEW` and `VIEW_SIZE`.
    pub fn feed(&self, feed: &mut Feed) {
        let clip_from_world = Mat4::from_scale((2.0 / self.size).extend(1.0))
            * Mat4::from_translation(-self.centre.extend(0.0));
        feed.set_number(VIEW, clip_from_world.to_cols_array());
        feed.set_number(VIEW_SIZE, self.size.to_array());
    }

    fn world_from_picture(&self, position: [f32; 2]) -> Vec2 {
        self.centre
            + (Vec2::from(position).clamp(Vec2::ZERO, Vec2::ONE) - 0.5) * self.size * Vec2::new(1.0, -1.0)
    }
}

/// The pointer, in the tank.
#[derive(Clone, Copy, Debug, Default)]
pub struct Hand {
    pub position: Vec2,
    /// Zero unless it is down.
    pub velocity: Vec2,
    pub down: bool,
}

impl Hand {
    /// In heights of the picture per second.
    const TOP_SPEED: f32 = 4.0;
    /// Pointer events do not come once per step, so the velocity is a running mean with this weight.
    const SMOOTHING: f32 = 0.4;

    /// Call once per step.
    pub fn follow(&mut self, view: &TankView, pointer: Pointer) {
        let position = view.world_from_picture(pointer.position);
        let velocity = if self.down && pointer.down {
            let latest = (position - self.position) / STEP as f32;
            self.velocity.lerp(latest.clamp_length_max(Self::TOP_SPEED * view.size.y), Self::SMOOTHING)
        } else {
            Vec2::ZERO
        };
        *self = Self { position, velocity, down: pointer.down };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wide_picture_has_the_tank_in_its_middle() {
        let view = TankView::new([4.0, 3.0], [800, 300]);
        assert!(view.world_from_picture([0.25, 1.0]).abs_diff_eq(Vec2::ZERO, 1e-5));
        assert!(view.world_from_picture([0.75, 0.0]).abs_diff_eq(Vec2::new(4.0, 3.0), 1e-5));
    }

    #[test]
    fn a_press_far_from_the_last_one_is_no_movement() {
        let view = TankView::new([4.0, 3.0], [400, 300]);
        let mut hand = Hand::default();
        hand.follow(&view, Pointer { position: [0.9, 0.5], down: true });
        assert_eq!(hand.velocity, Vec2::ZERO);
        hand.follow(&view, Pointer { position: [0.9, 0.49], down: true });
        assert!(hand.velocity.y > 0.0);
    }
}
