//! A shader from an export, as the files of an effect's folder.

use indexmap::{IndexMap, IndexSet};

use super::export::{CUBE, Input, Pass, Toy};
use super::stock;
use crate::files::Files;
use crate::shader::endings::Language;
use crate::shader::text::Text;

/// Where in a project to look for Shadertoy's own media. The second is where the site has them.
const MEDIA: [&str; 2] = ["media", "media/a"];

const MAX_NAME_BYTES: usize = 48;

pub struct Folder {
    /// Of small letters, digits and `_`.
    pub name: String,
    /// Each pass's file, with its text.
    pub shaders: Vec<(String, String)>,
    pub manifest: String,
    pub warnings: Vec<String>,
}

/// A folder for each shader in Shadertoy's JSON. `files` may hold the media that they use.
/// The first folder's warnings also name the shaders that got none.
pub fn unpack(json: &str, files: &dyn Files) -> Result<Vec<Folder>, String> {
    let json = serde_json::from_str(json).map_err(|error| format!("this is not JSON: {error}"))?;
    let (toys, skipped) = Toy::all_in(&json)?;
    let mut folders: Vec<Folder> = toys.iter().map(|toy| Writer::new(toy, files).folder()).collect();
    folders[0].warnings.extend(skipped.iter().map(|why| format!("in the same file, {why}, and was skipped")));
    Ok(folders)
}

struct Writer<'a> {
    toy: &'a Toy<'a>,
    files: &'a dyn Files,
    /// The keys of each image, and its name.
    images: IndexMap<String, String>,
    targets: IndexSet<&'static str>,
    stand_ins: IndexSet<String>,
}

impl<'a> Writer<'a> {
    fn new(toy: &'a Toy<'a>, files: &'a dyn Files) -> Self {
        Self { toy, files, images: IndexMap::new(), targets: IndexSet::new(), stand_ins: IndexSet::new() }
    }

    fn folder(mut self) -> Folder {
        let Toy { passes, .. } = self.toy;
        let drawn = passes.iter().filter(|pass| !matches!(pass.name, "common" | "sound"));
        let drawn: Vec<String> = drawn.map(|pass| self.pass(pass)).collect();
        self.targets.sort();
        let images = self.images.iter().map(|(keys, name)| format!("[images.{name}]\n{keys}"));
        let targets = self.targets.iter().map(|&name| match name {
            CUBE => format!("[targets.{name}]\ndimension = \"cube\"\nformat = \"rgba16float\"\n"),
            _ => format!("[targets.{name}]\nformat = \"rgba32float\"\n"),
        });
        let paragraphs: Vec<_> =
            [self.credit(), self.head()].into_iter().chain(images).chain(targets).chain(drawn).collect();
        Folder {
            name: [self.toy.title, self.toy.id, "shadertoy"]
                .map(slug)
                .into_iter()
                .find(|name| !name.is_empty())
                .unwrap_or_default(),
            shaders: passes
                .iter()
                .map(|pass| (format!("{}.glsl", pass.name), pass.code.to_owned()))
                .collect(),
            manifest: paragraphs.join("\n"),
            warnings: self.warnings(),
        }
    }

    fn code_of(&self, name: &str) -> Option<&'a str> {
        self.toy.passes.iter().find(|pass| pass.name == name).map(|pass| pass.code)
    }

    fn byline(&self) -> String {
        let Toy { title, author, .. } = self.toy;
        one_line(&if author.is_empty() { (*title).to_owned() } else { format!("{title}, by {author}") })
    }

    fn credit(&self) -> String {
        let mut lines = vec![self.byline()];
        lines.extend(
            (!self.toy.id.is_empty()).then(|| format!("https://www.shadertoy.com/view/{}", self.toy.id)),
        );
        lines.push(
            "Unless its code names another, its licence is Shadertoy's default: CC BY-NC-SA 3.0.".to_owned(),
        );
        if !self.toy.description.trim().is_empty() {
            lines.extend([""].into_iter().chain(self.toy.description.trim().lines()).map(str::to_owned));
        }
        lines.iter().map(|line| format!("{}\n", format!("# {}", one_line(line)).trim_end())).collect()
    }

    fn head(&self) -> String {
        let common = if self.code_of("common").is_some() { "common = \"common.glsl\"\n" } else { "" };
        format!("description = {}\n{common}", toml::Value::from(self.byline()))
    }

    fn pass(&mut self, pass: &Pass) -> String {
        let name = pass.name;
        let mut table = match name {
            "image" => "[[draw]]\nshader = \"image.glsl\"\n".to_owned(),
            _ => format!("[[step]]\nshader = \"{name}.glsl\"\ntarget = \"{name}\"\n"),
        };
        self.targets.extend(Some(name).filter(|name| *name != "image"));
        let texts = [pass.code, self.code_of("common").unwrap_or_default()]
            .map(|code| Text::new(code, Language::Glsl));
        let is_named = |word: &str| texts.iter().any(|text| text.has(&[word]));
        for channel in 0..4 {
            let variable = format!("iChannel{channel}");
            let input = pass.inputs.iter().find(|input| input.channel == channel);
            let Some(input) = input.filter(|_| is_named(&variable) || is_named("iChannelResolution")) else {
                continue;
            };
            self.targets.extend(input.target);
            let from = input.target.map_or_else(|| self.image(input), str::to_owned);
            let filter = if input.filter == "nearest" { "nearest" } else { "linear" };
            let wrap = if input.repeats { "repeat" } else { "clamp" };
            let mipmaps = input.filter == "mipmap";
            table += &format!(
                "bind.{variable} = {{ from = \"{from}\", filter = \"{filter}\", wrap = \"{wrap}\", mipmaps = {mipmaps} }}\n"
            );
        }
        table
    }

    /// Declares the image that an input reads, and gives its name.
    fn image(&mut self, input: &Input) -> String {
        let is_plain = |name: &&str| name.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c));
        let file = input.file.rsplit('/').next().filter(is_plain).unwrap_or_default();
        let stand_in = stock::stand_in(input.kind, file);
        let is_media = matches!(input.kind, "texture" | "cubemap" | "volume" | "video" | "music");
        let is_there =
            |path: &String| file.contains(char::is_alphanumeric) && self.files.locate("", path).is_ok();
        let original = MEDIA.map(|folder| format!("{folder}/{file}")).into_iter().find(is_there);
        let mut keys = match original.filter(|_| is_media) {
            Some(path) => format!("file = \"../../{path}\"\n"),
            None if is_media => {
                self.stand_ins.insert(format!("`{stand_in}`"));
                format!("file = \"{stand_in}\"  # In place of the site's {file}\n")
            }
            None => format!("file = \"{stand_in}\"\n"),
        };
        let is_picture = matches!(input.kind, "texture" | "video" | "webcam");
        let settings = [
            (input.kind == "cubemap", "dimension = \"cube\"\n"),
            (input.kind == "volume", "dimension = \"3d\"\n"),
            (is_picture && !input.is_upright, "flip = true\n"),
            (input.is_srgb, "srgb = true\n"),
        ];
        keys.extend(settings.into_iter().filter_map(|(holds, line)| holds.then_some(line)));
        let is_taken = self.images.values().any(|name| name == stand_in);
        let name =
            if is_taken { format!("{stand_in}_{}", self.images.len() + 1) } else { stand_in.to_owned() };
        self.images.entry(keys).or_insert(name).clone()
    }

    fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        if !self.stand_ins.is_empty() {
            let names = Vec::from_iter(self.stand_ins.iter().map(String::as_str)).join(", ");
            warnings.push(format!(
                "Shadertoy's own media are replaced by {names}; for the originals, put them in `{}/` before an import",
                MEDIA[0]
            ));
        }
        warnings.extend(
            self.code_of("sound")
                .map(|_| "the Sound pass is kept as `sound.glsl`, but is not played".to_owned()),
        );
        warnings
    }
}

fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ").trim().to_owned()
}

fn slug(title: &str) -> String {
    let words = title.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let slug = words.collect::<Vec<_>>().join("_").to_lowercase();
    slug[..slug.len().min(MAX_NAME_BYTES)].trim_end_matches('_').to_owned()
}
