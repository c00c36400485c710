// The `camera` scene: drag to orbit, scroll to zoom. Ask for it with `scenes = ["camera"]` in effect.toml.

struct Camera {
    clip_from_world: mat4x4f,
    camera_eye: vec3f,
    camera_right: vec3f,
    camera_up: vec3f,
    camera_forward: vec3f,
    // Half the picture's width and height, one unit in front of the eye.
    camera_half_view: vec2f,
}
@group(3) @binding(0) var<uniform> camera: Camera;

struct Ray {
    origin: vec3f,
    // Of unit length, so that `t` along a ray is a distance.
    direction: vec3f,
}

fn point_on(ray: Ray, t: f32) -> vec3f {
    return ray.origin + t * ray.direction;
}

/// The ray through a point of the picture, from (0, 0) at its top left to (1, 1).
fn camera_ray(uv: vec2f) -> Ray {
    let aside = (2.0 * uv - 1.0) * camera.camera_half_view;
    let direction = camera.camera_forward + aside.x * camera.camera_right - aside.y * camera.camera_up;
    return Ray(camera.camera_eye, normalize(direction));
}

/// The width of one pixel at a distance from the eye, in a picture that is `rows` high.
fn pixel_width_at(distance: f32, rows: f32) -> f32 {
    return 2.0 * distance * camera.camera_half_view.y / rows;
}
