//! An effect's parameters: what its scenes, manifests and shaders declare, less what the manifest fills itself.

use std::sync::Arc;

use super::loader::{Loader, MemberUses};
use super::plan::{FormulaInput, Plan, ResourceKind};
use super::uniforms::COUNT_SUFFIX;
use crate::diagnostic::{Diagnostic, Diagnostics, Location, suggestion};
use crate::params::{self, Drivers, Kind, Schema, segments};
use crate::{scene, texture};

impl Loader<'_> {
    pub fn schema(&self) -> Result<Schema, Diagnostics> {
        let mut schema = Schema::empty();
        for scene in self.names.scenes {
            schema.merge(params::declared_in(&format!("the scene `{}`", scene.name), scene.params)?)?;
        }
        for declared in &self.manifest.params {
            self.refuse_hidden(declared, &MemberUses::default())?;
            schema.merge(declared.clone())?;
        }
        for (shader, members) in self.shaders.values() {
            let mut declared = shader.params.clone();
            let is_open = |texture: &str| self.resources.params.contains_key(texture);
            retain_members(&mut declared, |name, member| {
                !matches!(member.kind, Kind::File { .. }) || is_open(name)
            });
            self.refuse_hidden(&declared, members)?;
            self.drop_filled(&mut declared, members);
            schema.merge(declared)?;
        }
        schema.merge(Schema::new(Kind::Object(self.resources.params.clone()), Location::default()))?;
        let whole = schema.clone();
        retain_members(&mut schema, |name, member| {
            let counted = name.strip_suffix(COUNT_SUFFIX).and_then(|list| whole.at([list]));
            member.owned || !counted.is_some_and(|list| matches!(list.kind, Kind::List { .. }))
        });
        self.offer_sources(&mut schema);
        for (patch, at) in &self.manifest.defaults {
            schema.set_default(patch).map_err(|error| at.error(error))?;
        }
        for (path, at) in self.manifest.reset_on.iter().chain(&self.manifest.order) {
            if schema.at(path.split('.')).is_none() {
                let hint = suggestion(path, schema.names("").iter().map(String::as_str));
                return Err(at.error(format!("there is no parameter `{path}`{hint}")).into());
            }
        }
        for (path, _) in self.manifest.order.iter().rev() {
            path.split('.').try_fold(&mut schema, bring_forward);
        }
        Ok(schema)
    }

    fn is_read(&self, parameter: &str) -> bool {
        self.names.reads(parameter)
            || self.shaders.values().any(|(_, members)| members.wanted.contains(parameter))
    }

    /// A parameter whose name something else has taken would have a control that does nothing.
    fn refuse_hidden(&self, declared: &Schema, members: &MemberUses) -> Result<(), Diagnostic> {
        let Kind::Object(parameters) = &declared.kind else { return Ok(()) };
        for (name, parameter) in
            parameters.iter().filter(|(name, member)| member.owned && !self.is_read(name))
        {
            let named = self.names.lets.get(name).map(|entry| ("a `[let]` entry", entry.location.clone()));
            if let Some((what, at)) = named.or_else(|| members.taken.get(name).cloned()) {
                let message = format!("`{name}` is a parameter here, but {what} has that name and hides it");
                return Err(parameter
                    .location
                    .error(message)
                    .note(format!("the other is at {at}; rename one")));
            }
        }
        Ok(())
    }

    /// Leaves out of a shader's parameters the members that the manifest or a scene fills.
    fn drop_filled(&self, declared: &mut Schema, members: &MemberUses) {
        let is_filled = |name: &str| {
            self.given.contains(name)
                || self.names.lets.contains_key(name)
                || self.names.scene_number(name).is_some()
        };
        retain_members(declared, |name, member| match member.owned {
            true => !members.set.contains(name) || self.is_read(name),
            false => members.wanted.contains(name) || !is_filled(name),
        });
    }

    /// Lets an image's parameter list the sources that need no file.
    fn offer_sources(&self, schema: &mut Schema) {
        for resource in &self.resources.all {
            let ResourceKind::Image { param: Some(path), .. } = &resource.kind else { continue };
            if let Some(Schema { kind: Kind::File { builtin }, .. }) = schema.at_mut(path.split('.'))
                && builtin.is_empty()
            {
                builtin.extend(texture::Source::named().map(|source| source.to_string()));
            }
        }
    }
}

/// Marks the parameters that cannot be driven, and checks the drivers that shaders bring.
pub fn check_drivers(plan: &mut Plan) -> Result<(), Diagnostics> {
    let sizes_what_lasts = |input: usize| {
        plan.resources.iter().any(|resource| resource.lasting && resource.size_reads(|read| read == input))
    };
    // A list gives only its length, which no driver changes.
    let is_list = |path| matches!(plan.schema.at(path), Some(Schema { kind: Kind::List { .. }, .. }));
    let sizing = plan.inputs.iter().enumerate().filter_map(|(input, source)| match source {
        FormulaInput::Param(path) if sizes_what_lasts(input) && !is_list(path) => Some(path.join(".")),
        _ => None,
    });
    let loading = scene::mesh_parameters(&plan.scenes).iter().map(|&name| name.to_owned());
    for path in sizing.chain(loading).chain(plan.reset_on.clone()).collect::<Vec<_>>() {
        if let Some(parameter) = Arc::make_mut(&mut plan.schema).at_mut(path.split('.')) {
            parameter.resets = true;
        }
    }
    let mistakes = Drivers::compile(&plan.schema, &[]).misfits.into_iter().map(|misfit| {
        let parameter = plan.schema.at(segments(&misfit.path.replace('*', "0")));
        let at = parameter.map_or(&plan.location, |parameter| &parameter.location);
        at.error(format!("`@drive`: {}", misfit.reason))
    });
    let mistakes: Diagnostics = mistakes.collect();
    if mistakes.is_empty() { Ok(()) } else { Err(mistakes) }
}

/// Makes a member the first of its group.
fn bring_forward<'a>(group: &'a mut Schema, name: &str) -> Option<&'a mut Schema> {
    let Kind::Object(members) = &mut group.kind else { return None };
    members.move_index(members.get_index_of(name)?, 0);
    members.get_mut(name)
}

fn retain_members(schema: &mut Schema, keep: impl Fn(&str, &Schema) -> bool) {
    if let Kind::Object(members) = &mut schema.kind {
        members.retain(|name, member| keep(name, member));
    }
}
