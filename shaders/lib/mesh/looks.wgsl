// For effects that know where the mesh is seen, and not which triangle that is.

#include "nearest.wgsl"

struct Looks {
    /// Whether a mesh that has colours or textures shows them. @toggle @default(true)
    own_colors: u32,
}
@group(3) @binding(7) var<uniform> looks: Looks;

/// The mesh's own colour, if it has one `within` reach of a point, or else `plain`. Both are sRGB.
fn color_near(point: vec3f, within: f32, footprint: f32, plain: vec3f) -> vec3f {
    if looks.own_colors == 0 || mesh.mesh_painted == 0 {
        return plain;
    }
    let nearest = mesh_nearest(point, within);
    if nearest.distance >= within {
        return plain;
    }
    let own = mesh_color(nearest.triangle, nearest.weights, footprint);
    return mix(plain, own.rgb, own.a);
}
