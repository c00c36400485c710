//! What a shader that was written for another host leaves unsaid, and that host would have filled in.

use std::sync::Arc;

use super::plan::{Fill, Plan};
use crate::params::{Kind, Number, Schema, Value};
use crate::shader::Input;

/// White comes first, since a lone colour is most often a tint.
const COLORS: [[f64; 4]; 8] = [
    [1.0, 1.0, 1.0, 1.0],
    [0.1, 0.2, 0.5, 1.0],
    [0.95, 0.5, 0.15, 1.0],
    [0.15, 0.65, 0.55, 1.0],
    [0.8, 0.2, 0.35, 1.0],
    [0.95, 0.85, 0.3, 1.0],
    [0.5, 0.3, 0.75, 1.0],
    [0.35, 0.7, 0.95, 1.0],
];

/// Parts of the names of vectors that are no colours.
const GEOMETRY: [&str; 10] =
    ["pos", "dir", "scale", "size", "offset", "cent", "origin", "axis", "rot", "normal"];

/// Bare members are left alone unless the shader `is_lone`: a manifest may read any of them in a formula.
pub fn complete(plan: &mut Plan, is_lone: bool) {
    if is_lone {
        fill_likely_inputs(plan);
    }
    vary_colors("", Arc::make_mut(&mut plan.schema), is_lone, &mut COLORS.iter().cycle());
}

/// A bare `size` or `t` is an input, unless the shader has that input under a plainer name.
fn fill_likely_inputs(plan: &mut Plan) {
    let Kind::Object(params) = &mut Arc::make_mut(&mut plan.schema).kind else { return };
    let (mut known, mut guesses) = (Vec::new(), Vec::new());
    for (_, layout, fill) in plan.blocks.iter_mut().flat_map(|block| &mut block.fields) {
        match fill {
            Fill::Input(input) => known.push(*input),
            Fill::Param(name) if params.get(name).is_some_and(|param| !param.owned) => {
                let is_side = matches!(params[&*name].kind, Kind::Number(_));
                guesses.extend(Input::guessed(name, layout).map(|input| (input, is_side, fill)));
            }
            _ => {}
        }
    }
    let has_side = |side| guesses.iter().any(|&(input, is_side, _)| is_side && input == side);
    let has_both_sides = has_side(Input::Resolution) && has_side(Input::Height);
    for (input, is_side, fill) in guesses {
        let is_likely = match input {
            Input::Resolution | Input::Height => {
                !known.contains(&Input::Resolution) && (has_both_sides || !is_side)
            }
            _ => !known.contains(&input),
        };
        if is_likely && let Fill::Param(name) = std::mem::replace(fill, Fill::Input(input)) {
            params.shift_remove(&name);
        }
    }
}

/// Gives each colour that has no default one of its own. With `bare`, so too for what may well be a colour.
fn vary_colors(name: &str, schema: &mut Schema, bare: bool, colors: &mut dyn Iterator<Item = &[f64; 4]>) {
    let mut next_color = |of: &Schema| {
        let Kind::Vector { number: Number { integer: false, range: None, .. }, len: len @ (3 | 4), color } =
            of.kind
        else {
            return None;
        };
        let may_be_color =
            bare && !of.owned && !GEOMETRY.iter().any(|part| name.to_lowercase().contains(part));
        let is_unset = of.default.is_none() && (color || may_be_color);
        is_unset.then(|| colors.next()).flatten().map(|color| Value::Vector(color[..len].into()))
    };
    let default = match &mut schema.kind {
        Kind::Object(members) => {
            return members.iter_mut().for_each(|(name, member)| vary_colors(name, member, bare, colors));
        }
        Kind::List { item, min: count @ 1.., .. } => {
            (0..*count).map(|_| next_color(item)).collect::<Option<_>>().map(Value::List)
        }
        _ => next_color(schema),
    };
    schema.default = schema.default.take().or(default);
}
