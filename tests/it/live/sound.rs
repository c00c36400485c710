//! Sound files, in live runs and in renders.

use super::*;

fn with_tone() -> Project {
    let project = project();
    project.write("tone.wav", wav(1.5, MIDDLE_HERTZ));
    project
}

fn render(project: &Project, args: &[&str]) -> Image {
    project.render(&[&SIZE, args].concat())
}

#[test]
fn every_format_and_rate_is_heard_at_its_pitch_and_time() {
    let project = with_tone();
    project.ffmpeg("-i tone.wav -ar 96000 -ac 6 a.flac -ar 48000 -ac 2 a.mp3 -ar 22050 a.ogg a.m4a a.aac -c:a pcm_f32le a.wav");
    for file in ["a.flac", "a.mp3", "a.ogg", "a.m4a", "a.aac", "a.wav"] {
        let at = |time| render(&project, &["ears", "--audio", file, "--time", time]);
        assert_close(at("0.4").centre(), &[0.0, 0.0], 0.0);
        let loud = at("0.7");
        assert!(
            loud.centre()[0] > 0.9 && loud.centre()[1] > 0.3 && loud.at(55, 0)[0] < 0.6,
            "{file}: {loud:?}"
        );
    }
    project.write("broken.mp3", "no sound");
    assert_fails(&project.run_line("render ears --audio broken.mp3 -o a.png"), 1, "it is not sound in WAV");
    assert_fails(
        &project.run_line("run --headless --listen 0 --audio gone.wav"),
        1,
        "cannot read `gone.wav`",
    );
}

#[test]
fn a_render_hears_a_file_as_a_live_run_does_with_no_device() {
    let project = with_tone();
    let server = serve(&project, &["--effect", "ears", "--paused", "--audio", "tone.wav"]);
    server.step(55);
    let stepped = server.frame();
    assert!(stepped.centre()[0] > 0.9 && server.get("/api/signals")["audio"]["high"].as_f64() > Some(0.5));
    assert_eq!(render(&project, &["ears", "--audio", "tone.wav", "--time", "0.916667"]), stepped);
    // In its third lap.
    server.patch("/api/clock", json!({ "time": 4 }));
    assert_eq!(render(&project, &["ears", "--audio", "tone.wav", "--time", "4"]), server.frame());
    assert!(!server.warns("hears none"));
    // Only ALSA can be told to offer no device.
    if cfg!(target_os = "linux") {
        wait_until("the log says so", || server.log().contains("the sound is not played aloud"));
    }
}

#[test]
fn a_sound_file_is_a_texture_and_silence_is_said() {
    let project = with_tone();
    let server = serve(&project, &["--effect", "ears", "--paused"]);
    assert!(server.warns("this effect reacts to sound, and hears none"));
    server.put("/api/params/ears/sound", json!("audio:wave"));
    assert_close(server.frame().centre(), &[0.5], 0.003);
    server.put("/api/params/ears/sound", json!("tone.wav"));
    server.delete("/api/drivers/ears/level");
    server.step(50);
    assert!(server.frame().centre()[0] > 0.9 && !server.warns("hears none"));
}

#[test]
fn a_sine_has_the_height_that_bonzomatic_gives_it() {
    let project = project();
    project.ffmpeg("-f lavfi -i aevalsrc=0.25*sin(2*PI*t*44100/8):d=1 sine.wav");
    project.write("shaders/bin.glsl", "uniform sampler2D sound;\nvoid mainImage(out vec4 c, vec2 p) { c = texelFetch(sound, ivec2(256, 0), 0) / 32.0; }");
    for (view, height, tolerance) in
        [("spectrum", 0.5, 0.002), ("smoothed", 0.5, 0.005), ("integrated", 25.0, 2.0)]
    {
        let source = format!("sound=audio:{view}");
        let image = project.render_raw(&["bin", "--audio", "sine.wav", "--time", "0.86", "--set", &source]);
        assert_close(image.centre(), &[height / 32.0], tolerance / 32.0);
    }
}

#[test]
fn a_video_has_the_sound_of_its_own_frames() {
    let project = with_tone();
    project.write("pause.json", r#"[{"at": 0.75, "do": {"type": "clock", "paused": true}}]"#);
    for file in ["a.mp4", "a.webm"] {
        let flags = "--size 64x16 --audio tone.wav --timeline pause.json --frames 15..60";
        stdout(project.run_line(&format!("render ears {flags} -o {file}")));
        let (samples, is_loud) = (project.sound(file, "-ac 1"), |sample: &f32| sample.abs() > 0.12);
        let [start, end] = [samples.iter().position(is_loud), samples.iter().rposition(is_loud)];
        let places = [start.unwrap(), end.unwrap(), samples.len()];
        assert_close(&places.map(|place| place as f32 / 44_100.0)[..2], &[0.25, 0.5], 0.008);
        assert_close(&[places[2] as f32 / 44_100.0], &[0.75], 0.03);
    }
}

#[test]
fn the_dancing_presets_fit_and_follow_the_sound() {
    let project = project();
    project.write("bass.wav", wav(1.0, 80.0));
    for (effect, small) in [("cut", "samples=1"), ("liquid", "count=300"), ("silk", "count=20000")] {
        let args = [effect, "--preset", "dance", "--set", small, "--time", "0.6"];
        let (still, moved) =
            (project.render(&args), project.render(&[&args[..], &["--audio", "bass.wav"]].concat()));
        assert!(still.distance(&moved) > 0.2, "{effect}");
    }
}

#[test]
fn a_chained_ogg_is_heard_past_its_first_stream() {
    let project = with_tone();
    let silence = project.ffmpeg("-i tone.wav -t 0.4 -c:a libvorbis -f ogg -");
    let tone = project.ffmpeg("-i tone.wav -ar 48000 -ac 2 -c:a libvorbis -f ogg -");
    project.write("chain.ogg", [silence, tone].concat());
    let at = |time| render(&project, &["ears", "--audio", "chain.ogg", "--time", time]).centre()[0];
    assert!(at("0.7") < 0.1 && at("1.2") > 0.9);
}
