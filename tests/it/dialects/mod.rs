//! Other tools' shaders, as they stand.

mod bonzomatic;
mod compute_toys;
mod import;
mod isf;
mod video;
mod viewer;

use crate::support::*;

fn project_with(file: &str, text: &str) -> Project {
    let project = Project::new();
    project.write(format!("shaders/{file}"), text);
    project
}

/// The effect `toy` at a frame, 8 pixels by 4.
#[track_caller]
fn frame(project: &Project, frame: u32) -> Image {
    project.render(&["toy", "--size", "8x4", "--time", &(f64::from(frame) / 60.0).to_string()])
}

/// In 255ths.
#[track_caller]
fn assert_color(pixel: &[f32], expected: [u8; 3]) {
    assert_close(pixel, &expected.map(|level| f32::from(level) / 255.0), 1.5 * BYTE);
}

/// A file of each dialect, whose third line is `BODY`. That may change `level`, which is shown as red.
const SKELETONS: [(&str, &str); 4] = [
    (
        "toy.frag",
        "uniform float u_time;\nvoid main() { float level = 0.;\nBODY\ngl_FragColor = vec4(level, 0, 0, 1); }",
    ),
    (
        "toy.fs",
        "/*{ \"ISFVSN\": \"2\" }*/\nvoid main() { float level = 0.;\nBODY\ngl_FragColor = vec4(level, 0, 0, 1); }",
    ),
    (
        "toy.glsl",
        "uniform float fGlobalTime; uniform uimage2D computeTex[3]; out vec4 o;\nvoid main() { float level = 0.;\nBODY\no = vec4(level, 0, 0, 1); }",
    ),
    (
        "toy.wgsl",
        "#define ZERO 0.0\n@compute @workgroup_size(1) fn paint(@builtin(global_invocation_id) id: uint3) { var level = ZERO;\nBODY\ntextureStore(screen, id.xy, float4(level, 0, 0, 1)); }",
    ),
];

#[test]
fn mistakes_and_endless_loops_are_placed_in_every_dialect() {
    for (file, skeleton) in SKELETONS {
        let project = project_with(file, &skeleton.replace("BODY", "level = nothing;"));
        let said = project.complaint(&format!("shaders/{file}"));
        assert!(said.starts_with(&format!("{file}:3:9: ")), "{said}");

        let project = project_with(file, &skeleton.replace("BODY", "while (level >= 0.) { level += 1.; }"));
        let output = project.run_line("render toy --size 2x2 -o never.png");
        let said = stderr(&output);
        assert!(said.contains(&format!("{file}:3:1")) && said.contains("this loop did not end"), "{said}");
    }
}

#[test]
fn a_save_reaches_the_picture_in_every_dialect() {
    let project = Project::new();
    let file_of = |index: usize| format!("shaders/{index}{}", SKELETONS[index].0);
    for (index, (_, skeleton)) in SKELETONS.into_iter().enumerate() {
        project.write(file_of(index), skeleton.replace("BODY", ""));
    }
    let server = project.serve(&["--effect", "0toy"]);
    for (index, (_, skeleton)) in SKELETONS.into_iter().enumerate() {
        server.switch(format!("{index}toy"));
        assert_color(server.frame().centre(), [0, 0, 0]);
        project.write(file_of(index), skeleton.replace("BODY", "level = 1.;"));
        wait_until("the saved colour", || server.frame().centre()[0] == 1.0);
    }
}

#[test]
fn a_file_with_words_lost_or_swapped_never_panics() {
    let isf = r#"/*{ "INPUTS" : [ { "NAME" : "a" , "TYPE" : "long" , "VALUES" : [ 1 , 2 ] , "LABELS" : [ "é" , 3 ] } , { "NAME" : "b" ,
        "TYPE" : "point2D" , "MIN" : [ 0 , 1e99 ] , "MAX" : 2 } ] , "PASSES" : [ { "TARGET" : "t" , "WIDTH" : "$a" } , null ] }*/
        varying mat2 m ; layout ( location = 0 ) out vec4 o ; void main ( ) { o = IMG_THIS_PIXEL ( t ) . x . xxxx ; }"#;
    let toy = "#define N 4 \n #calcdefine M N * 2 \n #if M > 2 \n #storage cells array < u32 > \n #else \n #endif \n #include <string> \n
        #workgroup_count f M 1 1 \n @compute @workgroup_size ( N ) fn f ( ) { cells [ 0 ] = \"é\" . len + u32 ( custom . a ) ; }";
    let (project, mut random) = (Project::new(), fastrand::Rng::with_seed(15));
    for (index, (text, ending)) in [(isf, "fs"), (toy, "wgsl")].repeat(100).into_iter().enumerate() {
        let mut words: Vec<&str> = text.split(' ').filter(|word| !word.is_empty()).collect();
        let (a, b) = (random.usize(..words.len()), random.usize(..words.len()));
        words[a] = if random.bool() { "" } else { words[b] };
        project.write(format!("shaders/s{index}.{ending}"), words.join(" "));
    }
    let output = project.run(&["check", "--json"]);
    assert!(!stderr(&output).contains("panicked"), "{output:?}");
    assert!(serde_json::from_slice::<Vec<Json>>(&output.stdout).unwrap().len() > 100);
}
