//! The stages of one pass, as the text of one file.

use std::error::Error;

use naga::back;
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};
use naga::valid::{ModuleInfo, ValidationFlags, Validator};
use naga::{EntryPoint, Module};

use super::slots::{Slot, Slots};
use super::{Language, glsl, hlsl, layout, msl, wgsl};

/// Why a stage cannot be written.
pub type Refusal = Box<dyn Error>;

/// Shaders count on WGSL's promise that an index out of range does no harm.
pub const BOUNDS_CHECKS: BoundsCheckPolicies = BoundsCheckPolicies {
    index: BoundsCheckPolicy::Restrict,
    buffer: BoundsCheckPolicy::Restrict,
    image_load: BoundsCheckPolicy::ReadZeroSkipWrite,
    binding_array: BoundsCheckPolicy::Unchecked,
};

/// A module with one entry point, ready for a back end.
pub struct Stage {
    pub module: Module,
    pub info: ModuleInfo,
    /// In the order of their `@binding`s.
    pub slots: Vec<Slot>,
}

impl Stage {
    fn new(language: Language, module: Module, slots: &mut Slots) -> Result<Self, Refusal> {
        layout::check(language, &module)?;
        let slots = slots.assign(&module)?;
        let capabilities = match language {
            Language::Wgsl => back::wgsl::supported_capabilities(),
            Language::Glsl => glsl::capabilities(),
            Language::Hlsl => back::hlsl::supported_capabilities(),
            Language::Msl => back::msl::supported_capabilities(),
        };
        let info = Validator::new(ValidationFlags::all(), capabilities).validate(&module)?;
        Ok(Self { module, info, slots })
    }

    pub fn entry(&self) -> &EntryPoint {
        &self.module.entry_points[0]
    }
}

/// What a back end has made of a stage.
pub struct Written {
    pub text: String,
    /// The entry point's name in the text.
    pub entry: String,
    /// What else the host must know.
    pub notes: Vec<String>,
}

pub struct Code {
    pub(super) language: Language,
    /// The compute or fragment stage, then the vertex stage.
    pub(super) stages: Vec<(Stage, Written)>,
}

impl Code {
    /// `modules` holds a pass's entry points, in the order of its stages. The error is the reason.
    pub fn write(language: Language, modules: Vec<Module>, is_on_screen: bool) -> Result<Self, String> {
        Self::of(language, modules, is_on_screen).map_err(|refusal| {
            let causes = std::iter::successors(Some(&*refusal), |&error| error.source());
            causes.last().expect("it starts with one").to_string()
        })
    }

    fn of(language: Language, modules: Vec<Module>, is_on_screen: bool) -> Result<Self, Refusal> {
        let (mut slots, mut stages) = (Slots::new(language), Vec::<(Stage, Written)>::new());
        for module in modules {
            let mut stage = Stage::new(language, module, &mut slots)?;
            let fragment = stages.first().map(|(fragment, _)| fragment);
            let written = match language {
                Language::Wgsl => wgsl::write(&mut stage)?,
                Language::Glsl => glsl::write(&stage, is_on_screen)?,
                Language::Hlsl => hlsl::write(&stage, fragment)?,
                Language::Msl => msl::write(&stage)?,
            };
            stages.push((stage, written));
        }
        Ok(Self { language, stages })
    }

    /// The whole file. `head` is a comment.
    pub fn with_head(&self, head: &str) -> String {
        let texts: Vec<_> = self.stages.iter().map(|(_, written)| written.text.trim()).collect();
        let body = match (self.language, &texts[..]) {
            (Language::Wgsl, _) => wgsl::join(&texts),
            // naga writes its helpers into each stage under the same names.
            (_, [fragment, vertex]) => format!("#ifndef VERTEX\n\n{fragment}\n\n#else\n\n{vertex}\n\n#endif"),
            _ => texts.concat(),
        };
        let version = if self.language == Language::Glsl { glsl::VERSION_LINE } else { "" };
        format!("{version}{head}\n{body}\n")
    }
}
