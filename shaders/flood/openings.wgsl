// Where liquid enters and leaves the tank.

struct Emitter {
    /// @range(-5, 25) @step(0.01) @default(2, 2.5) @handle(position)
    position: vec2f,
    /// Of the jet, in metres a second. @range(-15, 15) @step(0.1) @default(0, -2) @handle(velocity)
    velocity: vec2f,
    /// Half the jet's width. @range(0.005, 1) @step(0.005) @default(0.05) @handle(radius)
    radius: f32,
    /// How far the jet has the colour `dye`, and not the liquid's own. @range(0, 1) @default(0)
    dye_strength: f32,
    /// @color @default(1, 0.3, 0.5)
    dye: vec3f,
}

struct Drain {
    /// @range(-5, 25) @step(0.01) @default(2, 0) @handle(position)
    position: vec2f,
    /// @range(0.01, 5) @step(0.01) @default(0.1) @handle(radius)
    radius: f32,
}

/// Jets of liquid. They run dry while every spare particle is in the tank. @param @max(64)
@group(3) @binding(0) var<storage> emitters: array<Emitter>;
/// Circles in which liquid vanishes. @param @max(64)
@group(3) @binding(1) var<storage> drains: array<Drain>;
