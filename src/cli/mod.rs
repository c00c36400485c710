//! The command line.

mod check;
mod devices;
mod effect_args;
mod import;
mod lsp;
mod offline;
mod profile;
mod render;
mod run;
mod scaffold;
mod signal;
mod terminal;
mod translate;
mod worker;

use std::path::{Path, PathBuf};

use clap::error::ErrorKind;
use clap::{CommandFactory, Parser, Subcommand};

use crate::diagnostic::suggestion;
use crate::project::Builtin;
use crate::server::renders::WORKER_COMMAND;

/// Save a shader and see it at once. Every value that it declares is a control on a web panel and in an API.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<CliCommand>,
    #[command(flatten)]
    run: run::RunArgs,
}

#[derive(Subcommand)]
enum CliCommand {
    /// Open the window and the server (the default)
    Run(run::RunArgs),
    /// Write a small project to start from
    New {
        /// Where to write it
        dir: PathBuf,
    },
    /// Copy a built-in effect and all that it uses into the project, to be edited
    Copy {
        effect: String,
        /// The project's folder
        #[arg(long, value_name = "DIR", default_value = ".")]
        project: PathBuf,
    },
    /// Unpack Shadertoy's JSON into effects, and print their names
    Import(import::ImportArgs),
    /// Write a picture, numbered frames or a video
    Render(render::RenderArgs),
    /// Write an effect's passes as shaders for other engines
    Translate(translate::TranslateArgs),
    /// Look for mistakes, without a GPU
    Check(check::CheckArgs),
    /// Serve diagnostics, definitions and types to an editor, on standard input and output
    Lsp,
    /// Time each pass and the whole frame
    Profile(profile::ProfileArgs),
    /// List the sound inputs, cameras, monitors and MIDI inputs
    Devices,
    /// Print a script that completes commands and flags in your shell
    Completions { shell: clap_complete::Shell },
    #[command(name = WORKER_COMMAND, hide = true)]
    Worker(worker::Worker),
}

pub fn main() -> ! {
    #[cfg(target_os = "linux")]
    quieten_mesa();
    terminal::start();
    if let Some(mistake) = std::env::args_os().nth(1).and_then(|word| mistaken_word(word.to_str()?)) {
        Cli::command().error(ErrorKind::InvalidSubcommand, mistake).exit();
    }
    let cli = Cli::parse();
    let outcome = match cli.command.unwrap_or(CliCommand::Run(cli.run)) {
        CliCommand::Run(run) => run.run(),
        CliCommand::New { dir } => scaffold::new(&dir),
        CliCommand::Copy { effect, project } => scaffold::copy(&effect, &project),
        CliCommand::Import(import) => import.run(),
        CliCommand::Render(render) => render.run(),
        CliCommand::Translate(translate) => translate.run(),
        CliCommand::Check(check) => check.run(),
        CliCommand::Worker(worker) => worker.run(),
        CliCommand::Lsp => lsp::serve(),
        CliCommand::Profile(profile) => profile.run(),
        CliCommand::Devices => devices::list(),
        CliCommand::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), env!("CARGO_PKG_NAME"), &mut script);
            terminal::print(String::from_utf8_lossy(&script).trim_end())
        }
    };
    signal::exit(outcome.inspect_err(terminal::failure).map_or(1, |()| 0))
}

/// Outside a desktop session, Mesa's layer for choosing a GPU prints errors about Wayland that mean nothing.
#[cfg(target_os = "linux")]
fn quieten_mesa() {
    if ["XDG_RUNTIME_DIR", "MESA_VK_DEVICE_SELECT", "DRI_PRIME"]
        .iter()
        .all(|name| std::env::var_os(name).is_none())
    {
        // SAFETY: no other thread exists yet.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
}

/// The first word may be a command or a path, so the parser alone cannot tell a slip in the one from the other.
fn mistaken_word(word: &str) -> Option<String> {
    let parser = Cli::command();
    let commands: Vec<_> = parser.get_subcommands().map(clap::Command::get_name).chain(["help"]).collect();
    if word.starts_with('-')
        || word.contains(['.', '/', '\\'])
        || commands.contains(&word)
        || Path::new(word).exists()
    {
        return None;
    }
    let is_effect = Builtin::effects().iter().any(|effect| effect.name == word);
    let hint = if is_effect {
        format!("; to start with that effect, use `--effect {word}`")
    } else {
        suggestion(word, commands.into_iter().filter(|command| *command != WORKER_COMMAND))
    };
    Some(format!("`{word}` is not a command, a folder or a file{hint}"))
}
