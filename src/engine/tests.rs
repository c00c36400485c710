//! A playground under random commands, with its jobs ending in any order, against a small model of what users are
//! promised. And a lost device, which nothing outside the process can bring about safely.

use std::collections::HashMap;
use std::sync::Arc;

use fastrand::Rng;

use super::jobs::JobRunner;
use super::*;
use crate::gpu::Gpu;
use crate::params::Method;
use crate::playground::{Command, Outcome, Playground, Reply, Stamp, Ticket};
use crate::project::{Config, Project};
use crate::renderer::Renderer;

const EFFECTS: [&str; 3] = ["a", "b", "c"];

const MANIFEST: &str = "targets.picture.format = 'rgba32float'
buffers.count = {}
step = [{ shader = 'main.wgsl', entry = 'add', threads = 1 }]
draw = [{ shader = 'main.wgsl', entry = 'show' }]";

/// Its picture is its serial number, and the steps that it has run.
const SHADER: &str = "@group(0) @binding(0) var<storage, read_write> count: f32;
@compute @workgroup_size(1) fn add() { count += 1; /* step */ }
@fragment fn show() -> @location(0) vec4f { var seen = count; /* draw */ return vec4f(SERIAL.0, seen, 0, 1); }";

/// Ways to break it: for naga, for the driver, and for the loop guard in each phase.
const BREAKAGES: [(&str, &str); 4] = [
    ("/* draw */", "oops"),
    ("/* step */ }", "huge[u32(count)] = 1; } var<workgroup> huge: array<f32, 16000>;"),
    ("/* step */", "while count > 0 { count += 1; }"),
    ("/* draw */", "while seen >= 0 { seen += 1; }"),
];

#[derive(Default)]
struct Model {
    /// The serial numbers of the saves that work, and that of the latest save.
    good: Vec<u32>,
    latest: u32,
    /// The newest that has been in a picture.
    shown: Option<u32>,
    steps: u64,
}

struct Rig {
    folder: tempfile::TempDir,
    playground: Playground,
    renderer: Renderer,
    job_runner: JobRunner,
    /// Of jobs that have run, and that the playground has yet to hear of.
    outcomes: Vec<Outcome>,
    models: HashMap<&'static str, Model>,
    /// Unanswered, in the order that they were asked for.
    switches: Vec<(Ticket, &'static str)>,
}

impl Rig {
    fn new(gpu: &Arc<Gpu>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        for effect in EFFECTS {
            std::fs::create_dir_all(folder.path().join("shaders").join(effect)).unwrap();
            std::fs::write(folder.path().join(format!("shaders/{effect}/effect.toml")), MANIFEST).unwrap();
        }
        let project = Project::open(folder.path()).unwrap();
        let mut playground = Playground::new(project.effects(), "a", Config::default(), [2, 2]);
        playground.complete(Outcome::Opened(gpu.clone()));
        let (job_runner, models) =
            (JobRunner::new(&project, None), EFFECTS.map(|effect| (effect, Model::default())).into());
        Self {
            folder,
            playground,
            renderer: Renderer::default(),
            job_runner,
            outcomes: Vec::new(),
            models,
            switches: Vec::new(),
        }
    }

    fn save(&mut self, effect: &'static str, breakage: Option<(&str, &str)>) {
        let model = self.models.get_mut(effect).unwrap();
        model.latest += 1;
        model.good.extend(breakage.is_none().then_some(model.latest));
        let text = breakage.map_or(SHADER.to_owned(), |(place, mistake)| SHADER.replace(place, mistake));
        let path = format!("shaders/{effect}/main.wgsl");
        std::fs::write(self.folder.path().join(&path), text.replace("SERIAL", &model.latest.to_string()))
            .unwrap();
        self.playground.apply(Command::Reload { paths: vec![path] }).unwrap();
    }

    fn switch(&mut self, effect: &'static str, over: Option<f64>) {
        let reply = self.playground.apply(Command::Switch { effect: effect.into(), over, ease: None });
        let Ok(Reply::Later(ticket)) = reply else { panic!("{reply:?}") };
        self.switches.push((ticket, effect));
        self.check_answers();
    }

    fn start_jobs(&mut self) {
        self.outcomes.extend(self.job_runner.run_all(self.playground.take_jobs()));
    }

    fn finish_a_job(&mut self, random: &mut Rng) -> bool {
        self.start_jobs();
        let Some(index) = random.choice(0..self.outcomes.len()) else { return false };
        let outcome = self.outcomes.swap_remove(index);
        self.hear(outcome);
        true
    }

    fn hear(&mut self, outcome: Outcome) {
        self.playground.complete(outcome);
        self.check_answers();
    }

    /// Every answer is true when it is given.
    fn check_answers(&mut self) {
        let answers = self.playground.take_answers();
        let made = answers.iter().filter(|(_, answer)| answer.is_ok()).map(|(ticket, _)| *ticket);
        let last_made =
            made.filter_map(|ticket| self.switches.iter().position(|(own, _)| *own == ticket)).max();
        for (ticket, answer) in &answers {
            let Some(index) = self.switches.iter().position(|(own, _)| own == ticket) else { continue };
            let effect = self.switches[index].1;
            match answer {
                Ok(()) => assert_eq!(self.playground.active(), effect),
                Err(Error::Conflict(_)) => {
                    assert!(last_made > Some(index) && self.playground.active() != effect)
                }
                Err(Error::Unavailable(_)) => assert!(self.playground.gpu().is_none()),
                Err(error) => assert!(
                    self.models[effect].shown.is_none() || error.to_string().contains("was lost"),
                    "{error}"
                ),
            }
        }
        self.switches.retain(|(own, _)| answers.iter().all(|(ticket, _)| ticket != own));
    }

    fn run(&mut self, steps: u32) {
        self.play(steps);
        self.look();
    }

    fn play(&mut self, steps: u32) {
        let goal = Stamp(self.playground.clock().now().0 + f64::from(steps));
        while self.playground.has_changes() || self.playground.is_behind(goal) {
            for turn in self.playground.advance(goal, true) {
                let is_step = matches!(turn.pace, crate::playground::Pace::Step { .. });
                for playing in turn.effects.iter().filter(|playing| is_step && playing.is_shown) {
                    let model = self.models.get_mut(playing.effect.as_str()).unwrap();
                    model.steps += 1;
                }
                self.renderer.play(turn);
            }
            self.renderer.draw();
            self.renderer.take_outcomes().into_iter().for_each(|outcome| self.hear(outcome));
        }
    }

    /// What is shown works, is no older than what was shown before, and has lost no step.
    fn look(&mut self) {
        for effect in EFFECTS {
            let model = self.models.get_mut(effect).unwrap();
            let picture = self.renderer.player(Some(effect)).and_then(|player| player.picture().cloned());
            let Some(picture) = picture.filter(|_| self.playground.shown().contains(&effect)) else {
                continue;
            };
            let pixel = picture.pixels(None).unwrap().raw().unwrap().values;
            let serial = pixel[0] as u32;
            assert!(model.good.contains(&serial) && Some(serial) >= model.shown, "{effect} shows {serial}");
            assert_eq!(pixel[1] as u64, model.steps, "the steps of {effect}");
            model.shown = Some(serial);
        }
    }

    /// Once all is quiet, each effect that is asked for runs its latest save, or its last good one with an error.
    fn settle(&mut self, random: &mut Rng) {
        loop {
            self.run(0);
            if !self.finish_a_job(random) {
                break;
            }
        }
        assert_eq!(self.switches, []);
        let (active, diagnostics) = (self.playground.active(), self.playground.diagnostics());
        let errors: Vec<_> = diagnostics.iter().filter(|found| found.effect == active).collect();
        let model = &self.models[active];
        if errors.iter().all(|error| !error.message.contains("was lost")) {
            assert_eq!(errors.is_empty(), model.good.contains(&model.latest), "{errors:?}");
            assert_eq!(errors.is_empty(), model.shown == Some(model.latest));
            assert_eq!(
                self.renderer.active().is_some_and(|player| player.picture().is_some()),
                model.shown.is_some()
            );
        }
    }

    fn lose_device(&mut self) {
        self.renderer.draw().unwrap().lose_device();
        self.renderer.draw();
        self.renderer.take_outcomes().into_iter().for_each(|outcome| self.hear(outcome));
        self.models.values_mut().for_each(|model| model.steps = 0);
    }
}

#[test]
fn every_answer_is_true_and_the_last_good_picture_is_never_lost() {
    let mut gpu = Gpu::open().unwrap();
    for seed in 0..24 {
        println!("seed {seed}");
        let mut random = Rng::with_seed(seed);
        let mut rig = Rig::new(&gpu);
        // The third starts out broken.
        for (effect, breakage) in EFFECTS.into_iter().zip([None, None, random.choice(BREAKAGES)]) {
            rig.save(effect, breakage);
        }
        rig.settle(&mut random);
        let loss = (seed % 4 == 3).then(|| random.u32(..100));
        for round in 0..100 {
            let effect = random.choice(EFFECTS).unwrap();
            match random.u8(..16) {
                _ if loss == Some(round) => rig.lose_device(),
                0 | 1 => rig.save(effect, None),
                2 | 3 => rig.save(effect, random.choice(BREAKAGES)),
                4 | 5 => rig.switch(effect, random.bool().then_some(0.1)),
                6..=8 => rig.run(random.u32(..4)),
                10 | 11 => rig.start_jobs(),
                9 => rig.settle(&mut random),
                _ => drop(rig.finish_a_job(&mut random)),
            }
        }
        rig.settle(&mut random);
        gpu = rig.playground.gpu().unwrap().clone();
    }
}

#[test]
fn a_simulation_outlasts_a_resize() {
    let manifest = "targets.picture.format = 'rgba32float'
        targets.level = { format = 'r32float' }
        buffers.cells.count = 'width * height'
        step = [{ shader = 'main.wgsl', entry = 'add' }, { shader = 'main.wgsl', entry = 'rise', target = 'level' }]
        draw = [{ shader = 'main.wgsl', entry = 'show' }]";
    let shader = "@group(0) @binding(0) var<storage, read_write> cells: array<u32>;
        @group(0) @binding(1) var level: texture_2d<f32>;
        @group(0) @binding(2) var<uniform> resolution: vec2u;
        @compute @workgroup_size(1) fn add(@builtin(global_invocation_id) id: vec3u) { cells[id.y * resolution.x + id.x] += id.x + 1; }
        @fragment fn rise(@builtin(position) p: vec4f) -> @location(0) vec4f { return textureLoad(level, vec2u(p.xy), 0) + 1; }
        @fragment fn show(@builtin(position) p: vec4f) -> @location(0) vec4f {
            return vec4f(f32(cells[u32(p.y) * resolution.x + u32(p.x)]), textureLoad(level, vec2u(p.xy), 0).r, 0, 1); }";
    let mut rig = Rig::new(&Gpu::open().unwrap());
    for (file, text) in [("effect.toml", manifest), ("main.wgsl", shader)] {
        std::fs::write(rig.folder.path().join("shaders/a").join(file), text).unwrap();
    }
    while rig.finish_a_job(&mut Rng::with_seed(0)) {}
    rig.play(5);
    rig.playground.apply(Command::Resize { size: [3, 2] }).unwrap();
    rig.play(1);
    let pixels = rig.renderer.draw().unwrap().pixels(None).unwrap().raw().unwrap().values;
    let second_row: Vec<_> = pixels[12..].chunks(4).map(|pixel| [pixel[0], pixel[1]]).collect();
    // The buffer's rows stay apart, and the target stretches.
    assert_eq!(second_row, [[6.0, 6.0], [12.0, 6.0], [3.0, 6.0]]);
}

#[test]
fn a_shader_with_the_size_compiled_in_follows_a_resize_and_starts_again() {
    let shader = "#storage seeded u32
        #dispatch_once seed
        @compute @workgroup_size(1) fn seed() { seeded = SCREEN_WIDTH; }
        @compute @workgroup_size(1) fn paint(@builtin(global_invocation_id) id: vec3u) {
            textureStore(screen, id.xy, vec4f(f32(id.x + 1 == seeded && id.y + 1 == SCREEN_HEIGHT))); }";
    let mut rig = Rig::new(&Gpu::open().unwrap());
    std::fs::remove_dir_all(rig.folder.path().join("shaders/a")).unwrap();
    std::fs::write(rig.folder.path().join("shaders/a.wgsl"), shader).unwrap();
    rig.playground.apply(Command::Reload { paths: vec!["shaders".into()] }).unwrap();
    for [width, height] in [[3, 2], [5, 4], [3, 2]] {
        // The second resize comes while the first one's load is under way.
        rig.playground.apply(Command::Resize { size: [9, 9] }).unwrap();
        rig.start_jobs();
        rig.playground.apply(Command::Resize { size: [width, height] }).unwrap();
        while rig.finish_a_job(&mut Rng::with_seed(0)) {}
        rig.play(2);
        let pixels = rig.renderer.draw().unwrap().pixels(None).unwrap().raw().unwrap().values;
        let lit: Vec<_> = (0..width * height).filter(|index| pixels[4 * *index as usize] > 0.0).collect();
        assert_eq!(lit, [width * height - 1]);
    }
}

const GREY: &str = "@group(0) @binding(0) var<uniform> grey: f32;
@fragment fn main() -> @location(0) vec4f { return vec4f(grey); }";

/// The first red byte, once there is a picture again or a reason why not.
async fn shown(engine: &Engine) -> Result<u8, Error> {
    for _ in 0..1000 {
        match engine.picture(View::default()).await {
            Err(Error::Unavailable(_)) => tokio::time::sleep(std::time::Duration::from_millis(20)).await,
            settled => return settled.map(|picture| picture.rgba[0]),
        }
    }
    panic!("the engine did not come back");
}

#[tokio::test]
async fn a_lost_device_is_rebuilt_and_a_source_that_loses_it_twice_waits_for_a_save() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("grey.wgsl");
    std::fs::write(&path, GREY).unwrap();
    let (project, runtime) = (Project::open(&path).unwrap(), tokio::runtime::Handle::current());
    let engine = Engine::start(project, &Config::default(), Options::default(), &runtime).unwrap();
    engine.resize([8, 8]);
    engine.perform(Command::update("grey", Method::Put, "grey", 0.2.into())).await.unwrap();
    assert_eq!(shown(&engine).await.unwrap(), 51);

    engine.latest().unwrap().lose_device();
    assert_eq!(shown(&engine).await.unwrap(), 51);
    assert_eq!((engine.diagnostics(), engine.health()), (Vec::new(), Ok(())));

    engine.latest().unwrap().lose_device();
    assert!(
        shown(&engine).await.unwrap_err().to_string().contains("the GPU was lost while running this effect")
    );
    assert!(engine.health().unwrap_err().contains("the GPU was lost"));
    assert!(engine.perform(Command::switch("grey")).await.is_err());

    std::fs::write(&path, GREY.replace("(grey)", "(2 * grey)")).unwrap();
    engine.reload("grey.wgsl").await;
    assert_eq!(shown(&engine).await.unwrap(), 102);
    assert_eq!(engine.diagnostics(), []);
}
