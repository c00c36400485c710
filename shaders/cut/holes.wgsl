// Questions about all the holes at once, answered from the grid.

#include "grid.wgsl"

@group(2) @binding(1) var<storage> cutters: array<Cutter>;
// Each cell's own list, and its shortcut.
@group(2) @binding(2) var<storage> cells: array<vec2u>;
@group(2) @binding(3) var<storage> links: array<Link>;

fn holes_near(point: vec3f) -> u32 {
    let lists = cells[cell_index(cell_at(point))];
    return select(lists.y, lists.x, lists.y == END);
}

struct Wall {
    distance: f32,
    hole: u32,
}

/// Lists are in no fixed order, so a tie goes by the hole's number, and the picture repeats exactly.
fn farther(a: Wall, b: Wall) -> Wall {
    let takes_b = b.distance > a.distance || (b.distance == a.distance && b.hole > a.hole);
    return Wall(max(a.distance, b.distance), select(a.hole, b.hole, takes_b));
}

/// The farthest wall of the holes that a ray is in at `t`. Its distance is `t` if the ray is in none.
fn leave_holes(ray: Ray, t: f32) -> Wall {
    var wall = Wall(t, 0);

    // A sphere is the ball that holds it, so the quick test settles it. Other shapes wait for a second round.
    var first_shaped = END;
    var at = holes_near(point_on(ray, t));
    loop {
        let link = links[at];
        let span = ball_span(ray, cutters[link.hole].centre, cutters[link.hole].reach);
        let covers = at != END && span.x <= t && t < span.y;
        let is_sphere = cutters[link.hole].shape == SPHERE;
        if covers && is_sphere {
            wall = farther(wall, Wall(span.y, link.hole));
        }
        first_shaped = select(first_shaped, at, covers && !is_sphere && first_shaped == END);
        at = link.next;
        if at == END {
            break;
        }
    }

    at = first_shaped;
    loop {
        let link = links[at];
        let cutter = cutters[link.hole];
        let span = ball_span(ray, cutter.centre, cutter.reach);
        if at != END && span.x <= t && t < span.y && cutter.shape != SPHERE {
            wall = farther(wall, Wall(cutter_exit(cutter, ray, t, span.y), link.hole));
        }
        at = link.next;
        if at == END {
            break;
        }
    }
    return wall;
}

/// The nearest wall to a point, if one is nearer than `within`, which is at most `hole_margin`.
fn nearest_wall(point: vec3f, within: f32) -> Wall {
    // With distances negated, the nearest is the `farther`, and ties go the same way.
    var negated = Wall(-within, 0);
    for (var at = holes_near(point); at != END; at = links[at].next) {
        let hole = links[at].hole;
        if cutters[hole].reach > 0.0 {
            negated = farther(negated, Wall(-cutter_distance(cutters[hole], point), hole));
        }
    }
    return Wall(-negated.distance, negated.hole);
}
