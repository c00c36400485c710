//! Puts the bundle of the editor's libraries in `OUT_DIR`. It is empty where none could be made.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

const LOCKFILE: &str = "package-lock.json";
/// All that the bundle depends on.
const INPUTS: [&str; 4] = [LOCKFILE, "package.json", "web/bundle.js", "web/src/editor/libraries.js"];
const BUNDLE: &str = "web/dist/libraries.js";

fn main() -> io::Result<()> {
    // The embedding macro does not notice new files by itself.
    for folder in ["shaders", "presets", "web"] {
        println!("cargo::rerun-if-changed={folder}");
    }
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    // The crate's package has the finished bundle in place of the lockfile.
    let bundle = if Path::new(LOCKFILE).exists() {
        bundle(&out.join("npm")).map_err(|error| {
            format!("{error}. With Node.js and npm installed, touch build.rs and build again")
        })
    } else {
        fs::read(BUNDLE).map_err(|error| format!("cannot read {BUNDLE} in this package ({error})"))
    };
    let bundle = bundle.unwrap_or_else(|reason| {
        println!("cargo::warning=the panel will have no code editor: {reason}");
        Vec::new()
    });
    fs::write(out.join("libraries.js"), bundle)
}

/// Works on copies in `stage`, so that the source tree stays as it is, and only when they are out of date.
fn bundle(stage: &Path) -> io::Result<Vec<u8>> {
    for input in INPUTS {
        println!("cargo::rerun-if-changed={input}");
    }
    let is_staged = |input: &&str| fs::read(input).ok() == fs::read(stage.join(input)).ok();
    if !(INPUTS.iter().all(is_staged) && stage.join(BUNDLE).exists()) {
        if stage.exists() {
            fs::remove_dir_all(stage)?;
        }
        fs::create_dir_all(stage.join("web/src/editor"))?;
        for input in INPUTS {
            fs::copy(input, stage.join(input))?;
        }
        npm(
            stage,
            &["ci", "--omit=dev", "--ignore-scripts", "--prefer-offline", "--no-audit", "--fetch-retries=1"],
        )?;
        npm(stage, &["run", "bundle"])?;
    }
    fs::read(stage.join(BUNDLE))
}

fn npm(folder: &Path, arguments: &[&str]) -> io::Result<()> {
    let program = if cfg!(windows) { "npm.cmd" } else { "npm" };
    let output = Command::new(program).args(arguments).current_dir(folder).output();
    let output = output.map_err(|error| io::Error::other(format!("cannot run npm ({error})")))?;
    if output.status.success() {
        return Ok(());
    }
    let said = String::from_utf8_lossy(&output.stderr);
    let said: Vec<_> = said.lines().take(4).collect();
    Err(io::Error::other(format!("`npm {}` failed ({})", arguments[0], said.join(" "))))
}
