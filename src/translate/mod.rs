//! An effect's passes as shaders for other engines, through naga's back ends. Needs no GPU.

mod checksum;
mod code;
mod glsl;
mod head;
mod hlsl;
mod language;
mod layout;
mod msl;
mod slots;
mod stage;
mod wgsl;

use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::effect::{Bound, Mouse, PICTURE, Pass, Plan, ResourceId, Work, World};
use crate::files::Files;
use crate::params::Value;
use crate::scene::{self, Feed, Moment};
use crate::shader::contained;
pub use checksum::is_unedited;
use checksum::with_checksum;
pub use code::Code;
use head::Head;
pub use language::Language;

/// Of the part of a file's name that comes from its pass.
const MAX_NAME_CHARS: usize = 48;

pub struct File {
    pub name: String,
    pub text: String,
}

/// An effect at one moment.
pub struct Effect<'a> {
    pub name: &'a str,
    /// Loaded with no loop guard.
    pub plan: &'a Plan,
    /// Where its mesh is read.
    pub files: &'a dyn Files,
    pub values: &'a Value,
    pub size: [u32; 2],
    pub time: f64,
}

impl Effect<'_> {
    /// A file for each pass that has a shader, or why some cannot be written.
    pub fn translate(&self, language: Language) -> Result<Vec<File>, Diagnostics> {
        contained(&self.plan.location.file, || {
            let Self { plan, values, size, time, .. } = *self;
            let feed = self.feed()?;
            let world = World {
                values,
                feed: &feed,
                size,
                time,
                frame: 0,
                mouse: Mouse::default(),
                wants_alpha: false,
            };
            let head = Head::new(self.name, plan, world)?;
            let passes = plan.passes.iter_enumerated().filter(|(_, pass)| !pass.stages.is_empty());
            let count = passes.clone().count();
            let (mut files, mut refusals) = (Vec::new(), Diagnostics::new());
            for (number, (id, pass)) in (1..).zip(passes) {
                let mut modules: Vec<_> =
                    pass.stages.iter().map(|stage| stage.entry.module.clone()).collect();
                let uniforms: Vec<_> = modules.iter_mut().map(layout::repack_uniforms).collect();
                match Code::write(language, modules, is_on_screen(plan, pass)) {
                    Ok(code) => files.push(File {
                        name: format!("{}.{}", file_stem(&pass.name, number, count), language.ending()),
                        text: with_checksum(&code.with_head(&head.of(id, &code, &uniforms))),
                    }),
                    Err(reason) => {
                        let message = format!("the pass `{}` cannot be written in {language}", pass.name);
                        refusals.push(pass.stages[0].entry.location.error(format!("{message}: {reason}")));
                    }
                }
            }
            if refusals.is_empty() { Ok(files) } else { Err(refusals) }
        })
    }

    /// What its scenes give before their first step.
    fn feed(&self) -> Result<Feed, Diagnostic> {
        let mesh = scene::wanted_mesh(&self.plan.scenes, self.values);
        let mesh = mesh.map(|mesh| scene::load_mesh(&mesh, self.files).map(Arc::new)).transpose()?;
        let (now, mut feed) =
            (Moment { mesh: mesh.as_ref(), ..Moment::new(self.values, self.size) }, Feed::default());
        for scene in &self.plan.scenes {
            (scene.create)().update(now, &mut feed);
        }
        Ok(feed)
    }
}

/// Whether a pass may draw straight to a window: the picture is no pass's texture, and none draws it with another.
fn is_on_screen(plan: &Plan, pass: &Pass) -> bool {
    let is_picture = |resource: ResourceId| plan.resources[resource].name == PICTURE;
    let draws = |pass: &Pass, picture: bool| {
        matches!(&pass.work, Work::Draw { targets, .. }
            if targets.iter().any(|target| is_picture(target.resource) == picture))
    };
    let mut bindings = plan.passes.iter().flat_map(|pass| &pass.stages).flat_map(|stage| &stage.bindings);
    draws(pass, true)
        && !plan.passes.iter().any(|pass| draws(pass, true) && draws(pass, false))
        && !bindings
            .any(|bound| matches!(bound, Bound::Resource { reference, .. } if is_picture(reference.resource)))
}

/// Numbered where there are several, since passes may share a name, and so that they sort as they run.
fn file_stem(name: &str, number: usize, count: usize) -> String {
    let plain = |character: char| if character.is_alphanumeric() { character } else { '_' };
    let name: String = name.chars().map(plain).take(MAX_NAME_CHARS).collect();
    let digits = count.to_string().len();
    if count == 1 && !name.is_empty() { name } else { format!("{number:0digits$}-{name}") }
}
