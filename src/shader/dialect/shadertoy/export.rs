//! Shadertoy's JSON: the site's export, the API's answer, and the backups that hold many shaders.

use serde_json::Value as Json;

/// The targets that passes draw to, in the order that they run, each with its id on the site and in the API.
const TARGETS: [(&str, [&str; 2]); 5] = [
    ("buffer_a", ["4dXGR8", "257"]),
    ("buffer_b", ["XsXGR8", "258"]),
    ("buffer_c", ["4sXGR8", "259"]),
    ("buffer_d", ["XdfGR8", "260"]),
    (CUBE, ["4dX3Rr", "41"]),
];

pub const CUBE: &str = "cube_a";

const KINDS: [&str; 10] =
    ["buffer", "texture", "cubemap", "volume", "video", "webcam", "keyboard", "mic", "music", "musicstream"];

const MAX_SHADERS: usize = 4096;

/// One shader of an export.
pub struct Toy<'a> {
    pub id: &'a str,
    pub title: &'a str,
    pub author: &'a str,
    pub description: &'a str,
    pub passes: Vec<Pass<'a>>,
}

pub struct Pass<'a> {
    /// A target's name, or `image`, `common` or `sound`. These sort in the order that they run.
    pub name: &'static str,
    pub code: &'a str,
    pub inputs: Vec<Input<'a>>,
}

pub struct Input<'a> {
    pub channel: u64,
    /// One of [`KINDS`].
    pub kind: &'a str,
    /// The pass whose picture it is, if any.
    pub target: Option<&'static str>,
    /// Its address on the site.
    pub file: &'a str,
    pub filter: &'a str,
    pub repeats: bool,
    pub is_upright: bool,
    pub is_srgb: bool,
}

impl<'a> Toy<'a> {
    /// Every shader in a file that can run, and what is wrong with each of the others. An error if none can.
    pub fn all_in(json: &'a Json) -> Result<(Vec<Self>, Vec<String>), String> {
        if let Some(error) = json["Error"].as_str() {
            return Err(format!("Shadertoy answered with an error in place of a shader: {error}"));
        }
        let list = json.get("shaders").unwrap_or(json);
        let shaders = list.as_array().map_or(std::slice::from_ref(list), Vec::as_slice);
        let shaders = shaders.iter().map(|shader| shader.get("Shader").unwrap_or(shader));
        if !shaders.clone().any(|shader| shader["renderpass"].is_array()) {
            return Err("this is no export from Shadertoy: it has no shader with a `renderpass`".to_owned());
        }
        if shaders.len() > MAX_SHADERS {
            return Err(format!("an export can hold at most {MAX_SHADERS} shaders"));
        }
        let (mut toys, mut skipped) = (Vec::new(), Vec::new());
        for (number, shader) in (1..).zip(shaders) {
            match (Self::read(shader), text(&shader["info"]["name"])) {
                (Ok(toy), _) => toys.push(toy),
                (Err(why), "") => skipped.push(format!("shader {number} {why}")),
                (Err(why), title) => skipped.push(format!("shader {number}, {title:?}, {why}")),
            }
        }
        if toys.is_empty() { Err(skipped.swap_remove(0)) } else { Ok((toys, skipped)) }
    }

    fn read(shader: &'a Json) -> Result<Self, &'static str> {
        let mut passes: Vec<Pass> = Vec::new();
        for pass in items(&shader["renderpass"]) {
            let is_free = |name: &&str| passes.iter().all(|pass| pass.name != *name);
            let name = match text(&pass["type"]) {
                "buffer" => {
                    // The oldest exports have no outputs.
                    let buffers = TARGETS.map(|(name, _)| name).into_iter().filter(|name| *name != CUBE);
                    let letter = text(&pass["name"]).rsplit(' ').next().unwrap_or_default().to_lowercase();
                    let named = buffers.clone().find(|name| name.rsplit('_').next() == Some(&letter));
                    let mut names = target(&pass["outputs"][0]["id"]).into_iter().chain(named).chain(buffers);
                    names.find(is_free).ok_or("has more than four buffers")?
                }
                "cubemap" => CUBE,
                "common" => "common",
                "sound" => "sound",
                "image" => "image",
                _ => return Err("has a pass of an unknown type"),
            };
            if is_free(&name) {
                let inputs = items(&pass["inputs"]).iter().map(Input::read).collect::<Result<_, _>>()?;
                passes.push(Pass {
                    name,
                    code: pass["code"].as_str().ok_or("has a pass with no code")?,
                    inputs,
                });
            }
        }
        passes.sort_by_key(|pass| pass.name);
        let [id, title, author, description] =
            ["id", "name", "username", "description"].map(|key| text(&shader["info"][key]));
        if passes.iter().all(|pass| pass.name != "image") {
            return Err("has no Image pass");
        }
        Ok(Self { id, title, author, description, passes })
    }
}

impl<'a> Input<'a> {
    fn read(input: &'a Json) -> Result<Self, &'static str> {
        let either = |site, api| text(input.get(site).unwrap_or(&input[api]));
        let (kind, sampler) = (either("type", "ctype"), &input["sampler"]);
        let is_on = |key| sampler[key] == true || sampler[key] == "true";
        if !KINDS.contains(&kind) {
            return Err("has an input of an unknown type");
        }
        let channel = (0..4).find(|channel| key(&input["channel"]) == channel.to_string());
        Ok(Self {
            channel: channel.ok_or("has an input whose `channel` is not 0, 1, 2 or 3")?,
            kind,
            target: target(&input["id"]).filter(|_| matches!(kind, "buffer" | "cubemap")),
            file: either("filepath", "src"),
            filter: text(&sampler["filter"]),
            repeats: sampler["wrap"] == "repeat",
            is_upright: is_on("vflip"),
            is_srgb: is_on("srgb"),
        })
    }
}

fn target(id: &Json) -> Option<&'static str> {
    TARGETS.iter().find(|(_, ids)| ids.contains(&&*key(id))).map(|(name, _)| *name)
}

/// A string or a number, as text: `257`, `257.0` and `"257"` are the same.
fn key(json: &Json) -> String {
    json.as_f64().map_or_else(|| text(json).to_owned(), |number| number.to_string())
}

fn text(json: &Json) -> &str {
    json.as_str().unwrap_or_default()
}

fn items(json: &Json) -> &[Json] {
    json.as_array().map_or(&[], Vec::as_slice)
}
