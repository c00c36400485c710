//! Video files that are hard to seek in, or that are cut short.

use super::project_with;
use crate::support::*;

const SCREEN: &str =
    "void mainImage(out vec4 color, vec2 pixel) { color = texelFetch(iChannel0, ivec2(8), 0); }";

/// Five seconds at 24 frames a second. Frame `N` is grey at level `N % 8` of eight.
fn with_video(encoding: &str) -> Project {
    let project = project_with("toy.glsl", SCREEN);
    let film = "color=s=64x64:r=24:d=5,format=gray,geq=lum=16+32*mod(N\\,8)";
    project.ffmpeg(&format!("-f lavfi -i {film} -pix_fmt yuv420p {encoding}"));
    project
}

#[track_caller]
fn assert_shows(project: &Project, file: &str, frame: u32) {
    let (source, time) = (format!("iChannel0={file}"), (f64::from(frame) / 24.0).to_string());
    let picture = project.render(&["toy", "--size", "2x2", "--set", &source, "--time", &time]);
    assert_eq!((picture.centre()[0] * 8.0) as u32, frame % 8, "frame {frame} of {file}");
}

#[test]
fn an_avi_with_b_frames_has_its_first_frame() {
    let project = with_video("-c:v mpeg4 -q:v 2 -bf 2 -g 48 -sc_threshold 1000000000 a.avi");
    assert_shows(&project, "a.avi", 0);
}

#[test]
fn hevc_has_the_frames_just_before_a_key_frame() {
    let parameters = "keyint=72:min-keyint=72:scenecut=0:open-gop=1:bframes=4:b-adapt=0:log-level=none";
    let project = with_video(&format!("-c:v libx265 -preset ultrafast -x265-params {parameters} a.mp4"));
    assert_shows(&project, "a.mp4", 71);
}

#[test]
fn a_whole_file_that_ends_in_a_long_still_plays() {
    for file in ["a.mp4", "a.mkv", "a.avi"] {
        let project = with_video(&format!("-vf select=lt(n\\,24)+eq(n\\,119) -vsync vfr -bf 0 {file}"));
        assert_shows(&project, file, 23 + 64);
    }
}

#[test]
fn a_file_that_is_cut_short_is_refused_unless_it_promises_no_more_than_it_has() {
    for (flags, file, plays) in [
        ("-movflags faststart", "a.mp4", false),
        ("-f matroska", "a.mkv", false),
        ("-c:v mpeg4", "a.avi", false),
        ("-movflags frag_keyframe+empty_moov+global_sidx -g 24 -bf 0", "a.mp4", false),
        ("-movflags frag_every_frame+empty_moov -bf 0", "a.mp4", true),
    ] {
        let project = with_video(&format!("-g 1 {flags} {file}"));
        let whole = std::fs::read(project.path(file)).unwrap();
        project.write(file, &whole[..whole.len() / 2]);
        if plays {
            assert_shows(&project, file, 3);
        } else {
            let output =
                project.run(&["render", "toy", "--set", &format!("iChannel0={file}"), "-o", "a.png"]);
            assert_fails(&output, 1, "the file is cut short of its 5.0 s");
        }
    }
}
