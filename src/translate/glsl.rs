//! GLSL for desktop OpenGL.

use naga::ShaderStage;
use naga::back::glsl::{self, Options, PipelineOptions, Version, Writer, WriterFlags};
use naga::valid::Capabilities;

use super::slots::Slot;
use super::stage::{BOUNDS_CHECKS, Refusal, Stage, Written};

const VERSION: Version = Version::Desktop(450);
pub const VERSION_LINE: &str = "#version 450 core\n";

/// Has a fragment stage count rows from the top, as WGSL does, in a framebuffer that starts at the bottom.
const FROM_THE_TOP: &str = "layout(origin_upper_left) in vec4 gl_FragCoord;\n";
const DERIVATIVES: [&str; 3] = ["dFdy", "dFdyCoarse", "dFdyFine"];

const UPRIGHT: &str = "It is upright in a window.";
const TOP_ROW_FIRST: &str = "It draws the top row first, as textures are read here. A window would show it upside \
                             down, and front faces are clockwise.";

/// OpenGL itself has no `f16`.
pub fn capabilities() -> Capabilities {
    glsl::supported_capabilities() - Capabilities::SHADER_FLOAT16
}

pub fn write(stage: &Stage, is_on_screen: bool) -> Result<Written, Refusal> {
    let options = Options {
        version: VERSION,
        writer_flags: WriterFlags::ADJUST_COORDINATE_SPACE,
        binding_map: stage.slots.iter().map(|slot| (slot.binding, slot.number)).collect(),
        ..Options::default()
    };
    let (shader_stage, mut text) = (stage.entry().stage, String::new());
    let pipeline = PipelineOptions { shader_stage, entry_point: stage.entry().name.clone(), multiview: None };
    let mut writer = Writer::new(&mut text, &stage.module, &stage.info, &options, &pipeline, BOUNDS_CHECKS)?;
    writer.write().map_err(|error| match error {
        glsl::Error::ImageMultipleSamplers => {
            "it reads one texture through two samplers; bind it twice".into()
        }
        other => Refusal::from(other),
    })?;

    let (text, mut notes) = (text.replacen(VERSION_LINE, "", 1), Vec::new());
    let mut text = stage.slots.iter().fold(text, |text, slot| with_name(text, slot, shader_stage));
    match shader_stage {
        ShaderStage::Vertex if is_on_screen => {
            text = text.replace("vec2(-gl_Position.y,", "vec2(gl_Position.y,")
        }
        ShaderStage::Fragment if is_on_screen => {
            text = counting_from_the_top(&text);
            notes.push(UPRIGHT.to_owned());
        }
        ShaderStage::Fragment => notes.push(TOP_ROW_FIRST.to_owned()),
        _ => {}
    }
    Ok(Written { text, entry: "main".to_owned(), notes })
}

/// naga names a bound variable by its numbers. This gives it its own name again, where that is free.
fn with_name(text: String, Slot { name, binding, .. }: &Slot, stage: ShaderStage) -> String {
    let suffix = match stage {
        ShaderStage::Vertex => "vs",
        ShaderStage::Fragment => "fs",
        _ => "cs",
    };
    let name = format!("{}_{suffix}", name.trim_matches('_'));
    let is_word = name.is_ascii() && name.starts_with(char::is_alphabetic);
    if !is_word || name.starts_with("gl_") || name.contains("__") || text.contains(&name) {
        return text;
    }
    text.replace(&format!("_group_{}_binding_{}_{suffix}", binding.group, binding.binding), &name)
}

fn counting_from_the_top(text: &str) -> String {
    let (extensions, rest): (Vec<_>, Vec<_>) =
        text.split_inclusive('\n').partition(|line| line.starts_with("#extension"));
    let derivatives = DERIVATIVES.iter().filter(|name| text.contains(&format!("{name}(")));
    let negated: String =
        derivatives.map(|name| format!("#define {name}(value) (-{name}(value))\n")).collect();
    format!("{}{FROM_THE_TOP}{negated}\n{}", extensions.concat(), rest.concat())
}
