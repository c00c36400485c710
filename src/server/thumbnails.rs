//! A small picture of each effect, for the panel's gallery.
//!
//! A render worker draws it. Most effects have not been compiled yet, and one that hangs or crashes the driver must
//! not take the show down because somebody looked at the list. It is then kept in the state folder. The built-in
//! effects bring theirs along, since a software driver needs a minute for some.

use std::collections::HashMap;
use std::time::Duration;

use anyhow::{Context, Result};
use bytes::Bytes;

use super::renders::{Order, Render};
use crate::engine::Engine;
use crate::export::{Format, Moments, Quality};
use crate::files::Files;
use crate::playground::Command;
use crate::project::{Config, Project, disk};
use crate::texture::Source;

#[derive(rust_embed::Embed)]
#[folder = "web/thumbnails"]
struct Shipped;

const SIZE: [u32; 2] = [320, 180];
/// By then a simulation has something to show.
const MOMENT: Moments = Moments::One { time: 2.0, fps: 60.0 };
const PATIENCE: Duration = Duration::from_secs(60);

/// By effect: the fingerprint of its ingredients, and what came of them. A failure is kept too, so that it is not
/// paid for again.
#[derive(Default)]
pub struct Thumbnails(HashMap<String, (String, Result<Bytes, String>)>);

impl Thumbnails {
    /// A JPEG of the effect with its defaults and the config's values. Takes seconds after an edit.
    pub fn up_to_date(&mut self, engine: &Engine, effect: &str) -> Result<Bytes, String> {
        let (project, ingredients) = (engine.project(), Ingredients::of(engine, effect));
        if let Some(jpeg) = shipped(effect).filter(|_| ingredients.are_as_shipped) {
            project.forget_thumbnail(effect);
            return Ok(jpeg);
        }
        let fingerprint = disk::fingerprint(ingredients.text.as_bytes());
        if let Some((_, jpeg)) = project.thumbnail(effect).filter(|(kept, _)| *kept == fingerprint) {
            return Ok(jpeg);
        }
        if self.0.get(effect).is_none_or(|(known, _)| *known != fingerprint) {
            let drawn =
                draw(project, effect).map_err(|error| format!("`{effect}` has no thumbnail: {error}"));
            self.0.insert(effect.to_owned(), (fingerprint.clone(), drawn));
        }
        self.0[effect].1.clone().inspect(|jpeg| project.keep_thumbnail(effect, &fingerprint, jpeg))
    }
}

/// The picture that is at hand, whatever has been edited since.
pub fn last(project: &Project, effect: &str) -> Option<Bytes> {
    project.thumbnail(effect).map(|(_, jpeg)| jpeg).or_else(|| shipped(effect))
}

fn shipped(effect: &str) -> Option<Bytes> {
    Shipped::get(&format!("{effect}.jpg")).map(|file| Bytes::from_owner(file.data))
}

/// All that an effect's picture depends on.
struct Ingredients {
    /// Its files and config values, those of the effects inside it, and the dates of the assets that any of them name.
    text: String,
    are_as_shipped: bool,
}

impl Ingredients {
    fn of(engine: &Engine, effect: &str) -> Self {
        let (project, mut others) = (engine.project(), engine.effects());
        let config = project.config().unwrap_or_default();
        let mut all = Self { text: env!("CARGO_PKG_VERSION").to_owned(), are_as_shipped: true };
        let is_part = |name: &str, text: &str| {
            name == effect || text.contains(&Source::Effect(name.to_owned()).to_string())
        };
        while let Some(index) = others.iter().position(|other| is_part(&other.name, &all.text)) {
            let part = others.remove(index);
            for name in &part.files {
                let path = crate::files::join(project.source_folder(), name).unwrap_or_default();
                let text = project.text(&path).unwrap_or_default();
                all.are_as_shipped &= project.is_pristine(&path, &text);
                all.text += &text;
            }
            if let Some(values) = config.params.get(&part.name) {
                all.add_own(&values.to_string());
            }
        }
        for path in project.assets().into_iter().flat_map(|assets| assets.files) {
            if all.text.contains(path.rsplit('/').next().unwrap_or_default())
                && let Ok(modified) = project.root().join(&path).metadata().and_then(|file| file.modified())
            {
                all.add_own(&format!("{modified:?}"));
            }
        }
        all
    }

    fn add_own(&mut self, text: &str) {
        self.text += text;
        self.are_as_shipped = false;
    }
}

fn draw(project: &Project, effect: &str) -> Result<Bytes> {
    let file = project.effects().into_iter().find(|file| file.name == effect).context("it is gone")?;
    let Config { params, engine, .. } = project.config().unwrap_or_default();
    let (effect, main) = (file.name, Some(file.path));
    let commands = vec![
        Command::Configure { params, loop_budget: engine.loop_budget },
        // A lone file has no name in the project around it.
        Command::Save { effect: effect.clone(), main, files: Default::default(), lifted: Default::default() },
    ];
    let (format, quality) = (Format::Jpg, Quality::default());
    let order = Order { effect, format, size: SIZE, start: 0.0, moments: MOMENT, quality, commands };
    Render::draw(&order, project.root(), PATIENCE)
}
