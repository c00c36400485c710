//! Times saves and knobs through the real binary, headless, and watches its memory and idle CPU. Needs Linux.
//!
//! `CUTWATER` names another binary to run. `SHADER` names another still shader to time saves on, in which `@R@`,
//! `@G@` and `@B@` stand for the colour in the middle of a 512x512 picture.

#[path = "harness/bare.rs"]
mod bare;
#[allow(dead_code, unused_imports)]
#[path = "../tests/it/support/mod.rs"]
mod support;

use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::json;
use support::{Image, PATIENCE, Project, Server};

const RAYMARCHER: &str = include_str!("reload.wgsl");
const STILL: &str = "fn clock() -> f32 { return 0.0; }";
const MOVING: &str = "@group(0) @binding(0) var<uniform> time: f32; fn clock() -> f32 { return time; }";
const FLAT: &str = "@fragment fn main() -> @location(0) vec4f { return vec4f(@R@, @G@, @B@, 1.0); }";

/// Calls of a built-in function on a constant would be folded away, and leave only a change of numbers.
const SAME: &str = "fn same(level: f32) -> f32 { return level; }";

const SAVES: usize = 15;
const FRAME_MS: f64 = 1000.0 / 60.0;
const POLL: Duration = Duration::from_micros(200);

/// A server with one shader, which is saved again and again in new colours.
struct Session {
    project: Project,
    server: Server,
    template: String,
    saves: usize,
    nesting: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Edit {
    Code,
    Number,
}

impl Session {
    fn start(template: String, size: &str) -> Self {
        let project = Project::new();
        project.write("shaders/main.wgsl", fill(&template, 0, 0));
        let binary = std::env::var_os("CUTWATER").map(|path| std::path::absolute(path).unwrap());
        let mut command = binary.map_or(project.command(), |path| project.program(path.to_str().unwrap()));
        command.args("--headless --fresh --listen 127.0.0.1:0 --effect main --size".split(' ')).arg(size);
        command.env("MESA_SHADER_CACHE_DISABLE", "true").env("__GL_SHADER_DISK_CACHE", "0");
        let server = Server::start(&project, &mut command);
        server.frame();
        Self { project, server, template, saves: 0, nesting: 0 }
    }

    /// Milliseconds from the write until a finished frame has been read back with the new colour.
    fn save(&mut self, edit: Edit) -> f64 {
        self.saves += 1;
        self.nesting = (self.nesting + usize::from(edit == Edit::Code)) % 16;
        let text = fill(&self.template, self.saves, self.nesting);
        let start = Instant::now();
        self.project.write("shaders/main.wgsl", text);
        wait(|| self.server.get("/api/pixel?x=0.5&y=0.5")[self.saves % 3].as_f64().unwrap() > 0.9);
        milliseconds(start)
    }

    /// Waits until both forms are compiled, and the one that has taken over is drawn.
    fn rest(&self) {
        sleep(Duration::from_millis(100));
        wait(|| self.server.get("/api/status")["tuning"] == false);
        self.server.frame();
    }

    fn save_broken(&self) {
        self.project.write("shaders/main.wgsl", format!("fn broken{}(", self.saves));
        wait(|| self.server.get("/api/diagnostics") != json!([]));
    }

    fn drawn(&self) -> u64 {
        self.server.get("/api/status")["drawn"].as_u64().unwrap()
    }

    /// A numbered field of `/proc/PID/FILE`, counted from the one after the program's name if that is in it.
    fn process(&self, file: &str, field: usize) -> f64 {
        let text = std::fs::read_to_string(format!("/proc/{}/{file}", self.server.pid())).unwrap();
        text.rsplit(')').next().unwrap().split_whitespace().nth(field).unwrap().parse().unwrap()
    }
}

/// Red, green and blue in turn, each time in numbers that no cache has seen.
fn fill(template: &str, save: usize, nesting: usize) -> String {
    ["@R@", "@G@", "@B@"].iter().enumerate().fold(format!("{template}\n{SAME}"), |text, (channel, mark)| {
        let level = if channel == save % 3 { 1.0 - save as f64 * 1e-6 } else { 0.0 };
        text.replace(mark, &format!("{}{level:.7}{}", "same(".repeat(nesting), ")".repeat(nesting)))
    })
}

fn wait(mut is_done: impl FnMut() -> bool) {
    let start = Instant::now();
    while !is_done() {
        assert!(start.elapsed() < PATIENCE, "the save never showed");
        sleep(POLL);
    }
}

fn milliseconds(since: Instant) -> f64 {
    since.elapsed().as_secs_f64() * 1000.0
}

fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

/// Medians for a code edit, for the first edit of a number after it, and for a bare program that compiles and draws
/// the same text. Each comes once the background is idle.
fn save_to_frame(session: &mut Session) -> [f64; 3] {
    let gpu = bare::open();
    let mut round = || {
        let [code, number] = [Edit::Code, Edit::Number].map(|edit| {
            session.rest();
            session.save(edit)
        });
        session.rest();
        // This process has the driver's cache on, so its numbers must differ from those of any earlier run.
        let text = fill(&session.template, std::process::id() as usize + session.saves, session.nesting);
        let start = Instant::now();
        bare::draw(&gpu, &text, [512, 512]);
        [code, number, milliseconds(start)]
    };
    let rounds: Vec<_> = (0..SAVES).map(|_| round()).collect();
    [0, 1, 2].map(|kind| median(rounds.iter().map(|round| round[kind]).collect()))
}

/// The gaps between an animated effect's frames, in milliseconds, while `work` goes on.
fn frame_gaps(session: &Session, work: impl FnOnce()) -> Vec<f64> {
    let is_over = AtomicBool::new(false);
    std::thread::scope(|scope| {
        let watcher = scope.spawn(|| {
            let (mut gaps, mut count, mut seen) = (Vec::new(), session.drawn(), Instant::now());
            while !is_over.load(Ordering::Relaxed) {
                sleep(Duration::from_millis(1));
                let now = session.drawn();
                if now != count {
                    gaps.push(milliseconds(seen));
                    (count, seen) = (now, Instant::now());
                }
            }
            gaps
        });
        work();
        is_over.store(true, Ordering::Relaxed);
        watcher.join().unwrap()
    })
}

/// Frames and milliseconds from the last of 480 writes until a viewer has a preview that shows it.
fn knob_lag() -> (u64, f64) {
    let knob = "/// @default(0)\n@group(0) @binding(1) var<uniform> knob: f32;";
    let session = Session::start([RAYMARCHER, MOVING, knob].join("\n").replace("@B@", "knob"), "512x512");
    let mut viewer = session.server.socket();
    let start = Instant::now();
    for write in 1..=480 {
        sleep((Duration::from_secs(write) / 240).saturating_sub(start.elapsed()));
        let value = if write == 480 { 1.0 } else { write as f64 / 1000.0 };
        session.server.put("/api/params/main/knob", value);
    }
    let (written, drawn) = (Instant::now(), session.drawn());
    // Decoding waits until all are in, so that it adds no frames to the count.
    let previews = [(); 8].map(|()| {
        viewer.send(json!({ "type": "frame" }));
        let preview = std::iter::repeat_with(|| viewer.0.read().unwrap()).find(|message| message.is_binary());
        (preview.unwrap().into_data(), milliseconds(written), session.drawn() - drawn)
    });
    let shown = previews.iter().find(|(jpeg, ..)| Image::decode(jpeg).centre()[2] > 0.9);
    shown.map(|&(_, lag, frames)| (frames, lag)).expect("the last write never showed")
}

/// MiB gained from the 100th reload to the 2,000th. A third are broken, a third change code and a third a number.
fn memory_growth() -> f64 {
    const PAGES_PER_MIB: f64 = 256.0;
    let mut session = Session::start(FLAT.to_owned(), "64x64");
    let mut resident = Vec::new();
    for reload in 0..2000 {
        match reload % 3 {
            0 => session.save_broken(),
            1 => _ = session.save(Edit::Code),
            _ => _ = session.save(Edit::Number),
        }
        resident.push(session.process("statm", 1) / PAGES_PER_MIB);
    }
    resident[1999] - resident[99]
}

/// Percent of a core, over ten seconds. The kernel counts in hundredths of a second.
fn idle_cpu(session: &Session) -> f64 {
    session.rest();
    let ticks = || session.process("stat", 11) + session.process("stat", 12);
    let before = ticks();
    sleep(Duration::from_secs(10));
    (ticks() - before) / 10.0
}

fn main() -> ExitCode {
    let shader =
        std::env::var("SHADER").map_or(RAYMARCHER.to_owned(), |path| std::fs::read_to_string(path).unwrap());
    let mut still = Session::start(format!("{shader}\n{STILL}"), "512x512");
    let adapter = still.server.get("/api/status")["adapter"].as_str().unwrap().to_owned();
    // The software driver compiles at the first draw, and spends most of a number edit on the frame itself.
    let is_hardware = !adapter.contains("llvmpipe");
    println!("{adapter}\n\n| Measure | Result | Target | |\n|---|---|---|---|");
    let mut all_met = true;
    let mut report = |what: &str, result: String, target: Option<(&str, bool)>| {
        let (text, verdict) =
            target.map_or(("", ""), |(text, met)| (text, if met { "met" } else { "missed" }));
        println!("| {what} | {result} | {text} | {verdict} |");
        all_met &= target.is_none_or(|(_, met)| met);
    };

    let idle = idle_cpu(&still);
    report("CPU on a still picture", format!("{idle:.1}% of a core"), Some(("under 1%", idle < 1.0)));
    let [code, number, bare] = save_to_frame(&mut still);
    drop(still);
    report("A bare program compiles and draws", format!("{bare:.1} ms"), None);
    report("Save to frame, code edit", format!("{code:.1} ms, {:.2}x the bare program", code / bare), None);
    let (goal, least) =
        if is_hardware { ("10x faster than a code edit", 10.0) } else { ("2x faster than a code edit", 2.0) };
    let target = Some((goal, code >= least * number));
    report("Save to frame, first edit of a number", format!("{number:.1} ms, {:.1}x", code / number), target);

    let moving =
        Session::start(format!("{RAYMARCHER}\n{MOVING}"), if is_hardware { "512x512" } else { "64x64" });
    for (what, saves) in [("Late frames with no edits", false), ("Late frames during code edits", true)] {
        let gaps = frame_gaps(&moving, || {
            for save in 1..=SAVES {
                if saves {
                    moving.project.write("shaders/main.wgsl", fill(&moving.template, save, save));
                }
                sleep(Duration::from_millis(300));
            }
        });
        let late = gaps.iter().filter(|gap| **gap > 1.5 * FRAME_MS).count();
        let longest = gaps.iter().copied().fold(0.0, f64::max);
        let target = (is_hardware && saves).then_some(("none", late == 0));
        report(what, format!("{late} of {}; longest gap {longest:.1} ms", gaps.len()), target);
    }
    drop(moving);

    let (frames, lag) = knob_lag();
    let result = format!("with a viewer {frames} frames and {lag:.1} ms after the last write");
    report("A knob at 240 Hz", result, Some(("within 2 frames", frames <= 2)));
    let growth = memory_growth();
    report(
        "Memory gained in 2,000 reloads",
        format!("{growth:.1} MiB"),
        Some(("under 20 MiB", growth < 20.0)),
    );
    if all_met { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
