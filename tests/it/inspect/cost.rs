//! The heat map of loop rounds.

use super::{look, serve};
use crate::support::*;

#[test]
fn every_round_of_every_kind_of_loop_counts_once() {
    let wgsl = "fn inner() -> f32 { var n = 0.0; loop { n += 1; if n == 2 { break; } } return n; }\n"
        .to_owned()
        + &fragment(
            "var sum = 0.0;
            for (var i = 0.0; i < floor(p.x) && sum >= 0; i += 1) { sum += inner(); }
            while true { sum += 1; break; }
            return vec4f(sum);",
        );
    let glsl = "float inner() { float n = 0.; do { n++; } while (n < 2.); return n; }
    void mainImage(out vec4 color, in vec2 p) {
        float sum = 0.;
        for (float i = 0.; i < floor(p.x); i++) sum += inner();
        while (true) { sum++; break; }
        color = vec4(sum);
    }";
    for file in [("main.wgsl", wgsl.as_str()), ("main.glsl", glsl)] {
        let server = serve(&[file]);
        let (rounds, _) = look(&server, "cost.exr");
        assert!(
            (0..64).all(|x| rounds.at(x, 7) == [3.0 * x as f32 + 1.0]),
            "{}: {:?}",
            file.0,
            rounds.at(5, 7)
        );
        let (heat, legend) = look(&server, "cost.png");
        assert_eq!(legend["range"], json!([1.0, 190.0]));
        assert!(heat.at(0, 0)[0] < 0.1 && heat.at(63, 0)[0] == 1.0);
    }
}
