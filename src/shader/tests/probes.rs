use super::*;
use crate::files::Files;
use crate::project::Builtin;
use crate::shader::probe::Place;

#[test]
fn every_probe_at_random_places_in_the_built_in_shaders_is_valid() {
    let (mut random, mut watched) = (fastrand::Rng::with_seed(17), 0);
    for path in
        ["lantern.wgsl", "silk/move.wgsl", "flood/multigrid.wgsl", "cut/shade.wgsl", "bottle/glass.wgsl"]
    {
        let path = format!("shaders/{path}");
        let options = Options { loop_budget: Some(BUDGET), ..Options::default() };
        let shader = Compiler::default().compile(&path, &Builtin, &options).unwrap();
        let text = Builtin.text(&path).unwrap();
        let lines: Vec<&str> = text.lines().collect();
        for entry in &shader.entries {
            entry
                .counting_rounds()
                .iter()
                .chain(entry.finding_nans().map(|(entry, _)| entry).iter())
                .for_each(assert_valid);
        }
        for _ in 0..60 {
            let line = random.usize(..lines.len());
            let column = random.u32(1..=lines[line].len() as u32 + 2);
            let end_column = random.bool().then(|| column + random.u32(..20));
            let place =
                Place { file: path.clone(), line: line as u32 + 1, column, end_column, end_line: None };
            let copy = shader.entries.iter().find_map(|entry| entry.watching(&entry.watch(&place).ok()?));
            watched += copy.inspect(assert_valid).iter().count();
        }
    }
    assert!(watched > 100, "only {watched} places had a value");
}
