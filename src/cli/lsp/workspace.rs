//! The files that an editor has open, and the projects around them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};

use super::places::Position;
use crate::cli::check::{Findings, ProjectChecker};
use crate::diagnostic::Diagnostic;
use crate::files::{Files, Overlaid, join};
use crate::project::{Builtin, disk};
use crate::shader::{self, Compiler, Explanation};

#[derive(Default)]
pub struct Workspace {
    /// Each with its text, saved or not, under the editor's own path for it.
    pub open: HashMap<PathBuf, String>,
    compiler: Compiler,
}

/// The project of one open file, as the editor sees it.
struct OpenProject<'a> {
    checker: ProjectChecker<'a>,
    /// The file's path from the root.
    file: String,
    /// As the editor spells it, which may be through a link.
    root: PathBuf,
}

impl Workspace {
    /// By file. Each open one has an entry, and so has any other in which their effects go wrong.
    pub fn diagnostics(&self) -> IndexMap<PathBuf, IndexSet<Diagnostic>> {
        let mut found: IndexMap<_, IndexSet<_>> =
            self.open.keys().map(|path| (path.clone(), IndexSet::new())).collect();
        for view in self.open.keys().filter_map(|path| self.view(path)) {
            for diagnostic in view.checker.check().diagnostics {
                let Some(path) = view.path_of(&diagnostic.location.file) else { continue };
                found.entry(path).or_default().insert(Diagnostic { effect: String::new(), ..diagnostic });
            }
        }
        found
    }

    /// With the file that holds the definition.
    pub fn explain(&self, path: &Path, position: Position) -> Option<(Explanation, Option<PathBuf>)> {
        let view = self.view(path)?;
        let files = &*view.checker.files;
        let place = position.place(view.file.clone(), &files.text(&view.file).ok()?);
        let Findings { plans, .. } = view.checker.check();
        let stages = plans.iter().flat_map(|plan| &plan.passes).flat_map(|pass| &pass.stages);
        let explanation =
            shader::explain(&place, &stages.map(|stage| stage.entry.clone()).collect::<Vec<_>>(), files);
        let file = explanation.definition.as_ref().and_then(|definition| view.path_of(&definition.file));
        Some((explanation, file))
    }

    fn view(&self, path: &Path) -> Option<OpenProject<'_>> {
        let mut checker = ProjectChecker::of(path, &self.compiler).ok()?;
        let file = if checker.part.is_empty() {
            path.file_name()?.to_str()?.to_owned()
        } else {
            checker.part.clone()
        };
        let root = path.ancestors().nth(file.split('/').count())?.to_owned();
        let texts = self.open.iter().filter_map(|(open, text)| {
            Some((join("", open.strip_prefix(&root).ok()?.to_str()?).ok()?, Some(text.as_str().into())))
        });
        checker.files = Arc::new(Overlaid { files: checker.files, overlay: texts.collect() });
        Some(OpenProject { checker, file, root })
    }
}

impl OpenProject<'_> {
    /// A path that the editor can open. A built-in file is first written to the user's cache.
    fn path_of(&self, file: &str) -> Option<PathBuf> {
        let own = self.root.join(file);
        let Some(text) = Builtin.text(file).ok().filter(|_| !own.exists()) else { return Some(own) };
        let copy = dirs::cache_dir()?.join("cutwater").join(disk::fingerprint(text.as_bytes())).join(file);
        if !copy.exists() {
            std::fs::create_dir_all(copy.parent()?).and_then(|()| std::fs::write(&copy, text)).ok()?;
            // An edit there would change nothing, which the editor should say.
            let mut permissions = copy.metadata().ok()?.permissions();
            permissions.set_readonly(true);
            std::fs::set_permissions(&copy, permissions).ok()?;
        }
        Some(copy)
    }
}
