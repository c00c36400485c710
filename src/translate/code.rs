//! The stages of one pass, as the text of one file.

use naga::valid::{ValidationFlags, Validator};
use naga::{Module, back};

use super::language::Language;
use super::stage::{Refusal, Stage, Written};
use super::{glsl, hlsl, layout, msl, slots, wgsl};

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
        let capabilities = match language {
            Language::Wgsl => back::wgsl::supported_capabilities(),
            Language::Glsl => glsl::capabilities(),
            Language::Hlsl => back::hlsl::supported_capabilities(),
            Language::Msl => back::msl::supported_capabilities(),
        };
        let (mut taken, mut stages) = (slots::Taken::new(), Vec::<(Stage, Written)>::new());
        for module in modules {
            layout::check(language, &module)?;
            let info = Validator::new(ValidationFlags::all(), capabilities).validate(&module)?;
            let mut stage = Stage { slots: slots::assign(language, &module, &mut taken)?, module, info };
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
