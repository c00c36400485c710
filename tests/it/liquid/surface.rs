//! From the balls to the picture: the mask, the blur and the bands.

use super::*;

/// One channel at a place given in texels, bilinear and clamped at the edges.
fn sample(image: &Image, at: Vec2, channel: usize) -> f32 {
    let (corner, weight) = ((at - 0.5).floor(), (at - 0.5).fract_gl());
    let texel = |right: f32, down: f32| {
        let (x, y) = ((corner.x + right) as usize, (corner.y + down) as usize);
        image.at(x.min(image.width - 1), y.min(image.height - 1))[channel]
    };
    let row = |down| texel(0.0, down) * (1.0 - weight.x) + texel(1.0, down) * weight.x;
    row(0.0) * (1.0 - weight.y) + row(1.0) * weight.y
}

/// The mean of four taps on the diagonals, `reach` texels of the source away.
fn four_taps(source: &Image, [width, height]: [usize; 2], reach: f32) -> Image {
    let scale = Vec2::new(source.width as f32 / width as f32, source.height as f32 / height as f32);
    let diagonals = [[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]].map(Vec2::from);
    let values = (0..width * height * 4).map(|index| {
        let at = (Vec2::new((index / 4 % width) as f32, (index / 4 / width) as f32) + 0.5) * scale;
        diagonals.iter().map(|&diagonal| sample(source, at + diagonal * reach, index % 4)).sum::<f32>() / 4.0
    });
    Image { width, height, channels: 4, values: values.collect() }
}

#[test]
fn the_mask_holds_the_balls_alone_whatever_the_size_of_the_picture() {
    let server = serve(json!({ "swell": 1 }));
    let mask = server.raw("mask");
    assert_eq!((mask.width, mask.height), (640, 360));
    let balls = balls(&server);
    assert_eq!(balls.len(), 400);
    assert!(balls.iter().all(|ball| pixel_at(&mask, ball.position.into())[3] == 1.0));
    let covered = mask.pixels().map(|pixel| pixel[3]).sum::<f32>() * (TANK.y / 360.0).powi(2);
    let area = balls.iter().map(|ball| std::f32::consts::PI * ball.radius.powi(2)).sum::<f32>();
    assert_close(&[covered / area], &[1.0], 0.03);

    let render = |size| Project::new().render_raw(&["liquid", "--target", "blurred", "--size", size]);
    assert_eq!(render("64x36"), render("480x270"));
}

#[test]
fn the_blur_matches_a_cpu_reference() {
    let server = serve(json!({}));
    server.step(40);
    for (resolution, downsample, iterations, spread) in
        [(360, 4, 7, 0.6), (360, 4, 0, 0.6), (121, 3, 2, 1.7), (90, 1, 1, 0.0), (16, 16, 32, 4.0)]
    {
        let blur = json!({ "resolution": resolution, "downsample": downsample, "iterations": iterations, "spread": spread });
        server.patch(&format!("{PARAMS}/blur"), &blur);
        let mask = server.raw("mask");
        let size = [mask.width / downsample, mask.height / downsample];
        let expected = (0..iterations)
            .fold(four_taps(&mask, size, 1.0), |image, i| four_taps(&image, size, 0.5 + i as f32 * spread));
        let distance = server.raw("blurred").distance(&expected);
        // Samplers weigh texels in 8 bits, and each pass rounds to 16.
        assert!(distance < 0.01, "{blur} is off by {distance}");
    }
}

#[test]
fn the_picture_is_three_bands_of_the_blur_with_smooth_edges() {
    let server = serve(json!({
        "obstacles": [], "cutoff": 0.3, "stroke": 0.6, "shine": 0, "foam": 0, "murk": 0,
        "background": [1, 0, 0], "stroke_color": [0, 1, 0], "color": [0, 0, 1],
    }));
    let (picture, blurred) = (server.frame(), server.raw("blurred"));
    let mut seen = [0; 4];
    for (index, pixel) in picture.pixels().enumerate() {
        let at = Vec2::new((index % 320) as f32, (index / 320) as f32) + 0.5;
        let band = |offset: Vec2| {
            let coverage = sample(&blurred, (at + offset) * blurred.width as f32 / 320.0, 3);
            usize::from(coverage >= 0.3) + usize::from(coverage >= 0.6)
        };
        if [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y].map(band) == [band(Vec2::ZERO); 4] {
            assert_eq!(pixel[band(Vec2::ZERO)], 1.0, "at {at}");
            seen[band(Vec2::ZERO)] += 1;
        } else if !pixel[..3].contains(&1.0) {
            seen[3] += 1;
        }
    }
    assert!(seen.iter().all(|&pixels| pixels > 100), "background, stroke, body and blended: {seen:?}");
}
