//! HLSL for shader model 5.1.

use naga::back::hlsl::{BindTarget, FragmentEntryPoint, Options, PipelineOptions, Writer};

use super::stage::{Refusal, Stage, Written};

/// A vertex stage is given its `fragment` stage, whose inputs its outputs must match.
pub fn write(stage: &Stage, fragment: Option<&Stage>) -> Result<Written, Refusal> {
    let register = |number: u8| BindTarget { register: number.into(), ..BindTarget::default() };
    let options = Options {
        binding_map: stage.slots.iter().map(|slot| (slot.binding, register(slot.number))).collect(),
        force_loop_bounding: false,
        ..Options::default()
    };
    let fragment = fragment.and_then(|stage| FragmentEntryPoint::new(&stage.module, &stage.entry().name));
    let (pipeline, mut text) = (PipelineOptions::default(), String::new());
    let mut writer = Writer::new(&mut text, &options, &pipeline);
    let entry = writer.write(&stage.module, &stage.info, fragment.as_ref())?.entry_point_names.remove(0)?;
    let lines = text.lines().filter_map(with_plain_sampler);
    let text = lines.map(|line| with_listed_zeros(&line).unwrap_or(line) + "\n").collect();
    Ok(Written { text, entry, notes: Vec::new() })
}

/// naga looks each sampler up in wgpu's heap, which no other engine has. This gives it a register instead.
fn with_plain_sampler(line: &str) -> Option<String> {
    let looked_up = line.strip_prefix("static const SamplerState ").and_then(|rest| {
        let (name, lookup) = rest.split_once(" = ")?;
        Some((name, lookup.rsplit_once('[')?.1.trim_end_matches([']', ';'])))
    });
    match looked_up {
        Some((name, register)) => Some(format!("SamplerState {name} : register(s{register});")),
        None if line.contains("SamplerHeap[2048]") || line.contains("SamplerIndexArray : ") => None,
        None => Some(line.to_owned()),
    }
}

/// naga clears an array with a cast, as in `= (float[2])0;`, which glslang refuses. Every compiler takes a list.
fn with_listed_zeros(line: &str) -> Option<String> {
    let (declaration, cast) = line.strip_suffix("])0;")?.rsplit_once(" = (")?;
    let (item, count) = cast.split_once('[')?;
    Some(format!("{declaration} = {{ {} }};", vec![format!("({item})0"); count.parse().ok()?].join(", ")))
}
