//! The exact solid by another way than the shader's: every boundary along a ray, found by formula and sorted.

use std::f64::consts::TAU;

use glam::{DMat3, DVec2, DVec3, EulerRot};
use serde::Serialize;

pub type Triangle = [DVec3; 3];

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Shape {
    Sphere,
    Box,
    Capsule,
    Cylinder,
}

#[derive(Clone, Copy, Serialize)]
pub struct Hole {
    pub shape: Shape,
    pub position: [f64; 3],
    pub radius: f64,
    pub stretch: [f64; 3],
    pub rotation: [f64; 3],
}

#[derive(Clone, Copy, Serialize)]
pub struct Camera {
    pub position: [f64; 3],
    pub target: [f64; 3],
    pub fov_degrees: f64,
}

/// Serialises as the effect's parameters.
#[derive(Clone, Serialize)]
pub struct Scene {
    pub camera: Camera,
    pub holes: Vec<Hole>,
    pub fill_percent: f64,
    pub tilt: [f64; 2],
}

#[derive(Clone, Copy)]
pub struct Ray {
    pub origin: DVec3,
    pub direction: DVec3,
}

#[derive(Clone, Copy, Debug)]
pub struct Hit {
    pub t: f64,
    /// Of a wall or the cap; the surface's is smoothed for shading.
    pub cut_normal: Option<DVec3>,
}

/// Where a ray is inside a convex thing, and that thing's outward normal where the ray leaves.
#[derive(Clone, Copy)]
struct Span {
    enter: f64,
    leave: f64,
    normal: DVec3,
}

impl Span {
    const NONE: Self = Self { enter: f64::INFINITY, leave: f64::NEG_INFINITY, normal: DVec3::ZERO };

    /// The half of space where `dot(point, normal) < height`.
    fn under(ray: Ray, normal: DVec3, height: f64) -> Self {
        let rise = ray.direction.dot(normal);
        let t = (height - ray.origin.dot(normal)) / rise;
        let [enter, leave] = if rise < 0.0 { [t, f64::INFINITY] } else { [f64::NEG_INFINITY, t] };
        Self { enter, leave, normal }
    }

    /// A unit ball, or an endless cylinder if `axes` has a zero.
    fn round(ray: Ray, centre: DVec3, axes: DVec3) -> Self {
        let (origin, direction) = ((ray.origin - centre) * axes, ray.direction * axes);
        let middle = -origin.dot(direction) / direction.length_squared();
        let half =
            ((1.0 - (origin + middle * direction).length_squared()) / direction.length_squared()).sqrt();
        let span =
            Self { enter: middle - half, leave: middle + half, normal: origin + (middle + half) * direction };
        if half.is_nan() { Self::NONE } else { span }
    }

    fn and(self, other: Self) -> Self {
        Self { enter: self.enter.max(other.enter), ..if self.leave < other.leave { self } else { other } }
    }
}

impl Hole {
    pub fn sphere(position: [f64; 3], radius: f64) -> Self {
        Self { shape: Shape::Sphere, position, radius, stretch: [1.0; 3], rotation: [0.0; 3] }
    }

    fn spans(&self, ray: Ray) -> Vec<Span> {
        let [x, y, z] = self.rotation.map(f64::to_radians);
        let turn = DMat3::from_euler(EulerRot::ZYX, z, y, x);
        let local = |vector: DVec3| turn.transpose() * vector / self.radius;
        let ray =
            Ray { origin: local(ray.origin - DVec3::from(self.position)), direction: local(ray.direction) };
        let slab = |axis: usize| {
            let side = |normal| Span::under(ray, normal, self.stretch[axis]);
            side(DVec3::AXES[axis]).and(side(-DVec3::AXES[axis]))
        };
        let ball = |height: f64| Span::round(ray, DVec3::Y * height, DVec3::ONE);
        let cylinder = || Span::round(ray, DVec3::ZERO, DVec3::new(1.0, 0.0, 1.0)).and(slab(1));
        let spans = match self.shape {
            Shape::Sphere => vec![ball(0.0)],
            Shape::Box => vec![slab(0).and(slab(1)).and(slab(2))],
            Shape::Cylinder => vec![cylinder()],
            Shape::Capsule => vec![cylinder(), ball(self.stretch[1]), ball(-self.stretch[1])],
        };
        spans.into_iter().map(|span| Span { normal: turn * span.normal, ..span }).collect()
    }

    /// Quick, and never false for a ray that meets the hole.
    fn is_near(&self, ray: Ray) -> bool {
        let ([x, y, z], [a, b, c]) = (self.position, self.stretch);
        let (o, d) = (ray.origin, ray.direction);
        let (x, y, z) = (x - o.x, y - o.y, z - o.z);
        let (along, reach) = (x * d.x + y * d.y + z * d.z, self.radius * (1.0 + a + b + c));
        x * x + y * y + z * z - along * along < reach * reach
    }
}

impl Camera {
    /// Through the centre of each pixel, row by row.
    pub fn rays(&self, width: usize, height: usize) -> impl Iterator<Item = Ray> + use<> {
        let origin = DVec3::from(self.position);
        let forward = (DVec3::from(self.target) - origin).normalize();
        let right = forward.cross(DVec3::Y).normalize();
        let focal = height as f64 / 2.0 / (self.fov_degrees.to_radians() / 2.0).tan();
        (0..width * height).map(move |index| {
            let x = (index % width) as f64 + 0.5 - width as f64 / 2.0;
            let y = (index / width) as f64 + 0.5 - height as f64 / 2.0;
            Ray { origin, direction: (forward * focal + right * x + forward.cross(right) * y).normalize() }
        })
    }
}

impl Scene {
    /// All that is above the fill level.
    fn above_level(&self, mesh: &[Triangle], ray: Ray) -> Span {
        let [x, z] = self.tilt.map(f64::to_radians);
        let up = DMat3::from_euler(EulerRot::ZYX, z, 0.0, x) * DVec3::Y;
        let half_size = mesh.iter().flatten().fold(DVec3::ZERO, |half, corner| half.max(*corner));
        Span::under(ray, -up, up.abs().dot(half_size) * (1.0 - self.fill_percent / 50.0))
    }

    /// `mesh` must be closed, centred and 2 long.
    pub fn first_hit(&self, mesh: &[Triangle], ray: Ray) -> Option<Hit> {
        let crossings: Vec<(f64, i32)> = mesh.iter().filter_map(|triangle| cross(triangle, ray)).collect();
        crossings.first()?;
        let near = self.holes.iter().filter(|hole| hole.is_near(ray));
        let mut cuts: Vec<Span> = near.flat_map(|hole| hole.spans(ray)).collect();
        cuts.extend((self.fill_percent < 100.0).then(|| self.above_level(mesh, ray)));
        cuts.retain(|cut| cut.enter < cut.leave);

        let is_solid = |t: f64| {
            let winding: i32 =
                crossings.iter().filter(|crossing| crossing.0 < t).map(|crossing| crossing.1).sum();
            winding != 0 && !cuts.iter().any(|cut| (cut.enter..cut.leave).contains(&t))
        };
        let surfaces = crossings.iter().map(|&(t, _)| Hit { t, cut_normal: None });
        let walls = cuts.iter().map(|cut| Hit { t: cut.leave, cut_normal: Some(-cut.normal) });
        let solid = surfaces.chain(walls).filter(|hit| hit.t > 0.0 && is_solid(hit.t + 1e-9));
        solid.min_by(|a, b| a.t.total_cmp(&b.t))
    }
}

/// Where a whole line crosses a triangle, and whether it goes in.
fn cross(triangle: &Triangle, ray: Ray) -> Option<(f64, i32)> {
    let side = |edge: usize| {
        (triangle[edge] - ray.origin).cross(triangle[(edge + 1) % 3] - ray.origin).dot(ray.direction) < 0.0
    };
    let enters = side(0);
    (side(1) == enters && side(2) == enters).then(|| {
        let normal = (triangle[1] - triangle[0]).cross(triangle[2] - triangle[0]);
        (normal.dot(triangle[0] - ray.origin) / normal.dot(ray.direction), if enters { 1 } else { -1 })
    })
}

/// A coarse ring that lies flat.
pub fn ring() -> Vec<Triangle> {
    let at = |column: u32, row: u32| {
        let around = DVec2::from_angle(TAU * f64::from(column % 12) / 12.0);
        let tube = DVec2::new(0.62, 0.0) + 0.38 * DVec2::from_angle(TAU * f64::from(row % 8) / 8.0);
        DVec3::new(tube.x * around.y, tube.y, tube.x * around.x)
    };
    let quads = (0..96).map(|index| (index % 12, index / 12));
    quads.flat_map(|(u, v)| halves([at(u, v), at(u + 1, v), at(u + 1, v + 1), at(u, v + 1)])).collect()
}

pub fn block(low: [f64; 3], high: [f64; 3]) -> Vec<Triangle> {
    let corner = |index: usize| DVec3::from([0, 1, 2].map(|axis| [low, high][index >> axis & 1][axis]));
    BLOCK_FACES.into_iter().flat_map(|face| halves(face.map(corner))).collect()
}

/// Corner `i` is on the high side of axis `n` if bit `n` of `i` is set.
pub const BLOCK_FACES: [[usize; 4]; 6] =
    [[1, 3, 7, 5], [0, 4, 6, 2], [2, 6, 7, 3], [0, 1, 5, 4], [4, 5, 7, 6], [0, 2, 3, 1]];

fn halves([a, b, c, d]: [DVec3; 4]) -> [Triangle; 2] {
    [[a, b, c], [a, c, d]]
}

pub fn obj(mesh: &[Triangle]) -> String {
    let face = |triangle: &Triangle| {
        triangle.map(|p| format!("v {} {} {}\n", p.x, p.y, p.z)).concat() + "f -3 -2 -1\n"
    };
    mesh.iter().map(face).collect()
}
