//! Whatever is done to the folders, a reader that follows the reports ends up with what is on disk.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::sync::mpsc::channel;
use std::time::Duration;

use crate::files::{Files, is_among};
use crate::project::Project;

const FILES: [&str; 3] = ["shaders/a.wgsl", "shaders/deep/er/b.wgsl", "meshes/c.obj"];

/// Any step may find its folder gone, or a link in its way, and then it does nothing.
fn disturb(home: &Path, random: &mut fastrand::Rng) -> std::io::Result<()> {
    let path = home.join("project").join(FILES[random.usize(..FILES.len())]);
    let (text, spare) = (format!("{:020}", random.u64(..)), home.join(random.u64(..).to_string()));
    let folders: Vec<_> = path.ancestors().skip(1).take_while(|folder| *folder != home).collect();
    let folder = folders[random.usize(..folders.len())];
    match random.u8(..10) {
        0 => fs::remove_file(path),
        1 => fs::remove_dir_all(folder),
        2 => fs::rename(folder, spare),
        3 => fs::write(&spare, text).and_then(|()| fs::rename(spare, path)),
        4 => fs::rename(&path, &spare).and_then(|()| symlink(spare, path)),
        5 => fs::rename(folder, &spare).and_then(|()| symlink(spare, folder)),
        _ => fs::create_dir_all(folders[0]).and_then(|()| fs::write(path, text)),
    }
}

fn converges(seed: u64, poll: bool) {
    let home = tempfile::tempdir().unwrap();
    fs::create_dir(home.path().join("project")).unwrap();
    let project = Project::open(&home.path().join("project")).unwrap();
    let (sender, reports) = channel();
    let watcher = project.watch(poll, move |paths| _ = sender.send(paths)).unwrap();
    let read = |path: &str| {
        watcher.follow(path);
        project.text(path).ok()
    };
    let (mut known, mut random) = (FILES.map(read), fastrand::Rng::with_seed(seed));
    for round in 0..12 {
        for _ in 0..random.usize(1..8) {
            let _ = disturb(home.path(), &mut random);
            std::thread::sleep(Duration::from_micros(random.u64(..300)));
        }
        let truth = FILES.map(|path| project.text(path).ok());
        while known != truth {
            let paths = reports.recv_timeout(Duration::from_secs(60));
            let paths =
                paths.unwrap_or_else(|_| panic!("seed {seed}, round {round}: {known:?} is not {truth:?}"));
            for (path, text) in FILES.iter().zip(&mut known).filter(|(path, _)| is_among(path, &paths)) {
                *text = read(path);
            }
        }
    }
}

#[test]
fn no_change_goes_unreported() {
    std::thread::scope(|scope| {
        for seed in 0..24 {
            scope.spawn(move || converges(seed, seed % 8 == 0));
        }
    });
}

/// No disk here ignores case, so the event is sent for a second file, as macOS would send it for the one.
#[test]
fn a_save_is_heard_under_a_name_in_another_case() {
    let home = tempfile::tempdir().unwrap();
    let project = Project::open(home.path()).unwrap();
    fs::write(home.path().join("Échos.wgsl"), "old").unwrap();
    let (sender, reports) = channel();
    let watcher = project.watch(false, move |paths| _ = sender.send(paths)).unwrap();
    watcher.follow("Échos.wgsl");
    fs::write(home.path().join("échos.wgsl"), "new").unwrap();
    assert_eq!(reports.recv_timeout(Duration::from_secs(60)).unwrap(), ["Échos.wgsl"]);
}
