//! `effect.toml` as it is written.

use std::fmt;

use indexmap::IndexMap;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use toml::Spanned;

use super::plan::{Blend, Cull, Filter, Sampling, TargetFormat};
use crate::texture::{Dimension, Wrap};

/// A number, arithmetic in a string, or a list of those.
pub type Numbers = Spanned<toml::Value>;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct WrittenManifest {
    pub description: String,
    pub scenes: Vec<Spanned<String>>,
    #[serde(rename = "use")]
    pub uses: Vec<Spanned<String>>,
    pub common: Option<Spanned<String>>,
    pub step_first: Option<bool>,
    pub reset_on: Vec<Spanned<String>>,
    pub order: Vec<Spanned<String>>,
    /// Read by `params::declared_in`.
    #[serde(rename = "params")]
    _params: serde::de::IgnoredAny,
    pub defaults: IndexMap<Spanned<String>, serde_json::Value>,
    #[serde(rename = "let")]
    pub lets: IndexMap<Spanned<String>, Numbers>,
    pub targets: IndexMap<Spanned<String>, WrittenTarget>,
    pub buffers: IndexMap<Spanned<String>, WrittenBuffer>,
    pub images: IndexMap<Spanned<String>, WrittenImage>,
    pub samplers: IndexMap<Spanned<String>, Sampling>,
    pub groups: IndexMap<Spanned<String>, Group>,
    pub reset: Vec<Spanned<PassItem>>,
    pub step: Vec<Spanned<PassItem>>,
    pub draw: Vec<Spanned<PassItem>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct WrittenTarget {
    pub size: Option<Numbers>,
    pub format: Option<TargetFormat>,
    pub dimension: Dimension,
    pub filter: Option<Filter>,
    pub wrap: Option<Wrap>,
    pub mipmaps: Option<bool>,
    pub levels: Option<Numbers>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct WrittenBuffer {
    pub count: Option<Numbers>,
    pub live: Option<String>,
    pub scratch: bool,
    pub levels: Option<Numbers>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct WrittenImage {
    pub file: Option<Spanned<String>>,
    pub param: Option<Spanned<String>>,
    pub dimension: Option<Dimension>,
    pub filter: Option<Filter>,
    pub wrap: Option<Wrap>,
    pub mipmaps: Option<bool>,
    pub flip: bool,
    pub srgb: bool,
}

pub enum WrittenResource {
    Target(WrittenTarget),
    Buffer(WrittenBuffer),
    Image(WrittenImage),
}

/// Written as a table, or as its list of passes alone.
#[derive(Deserialize)]
#[serde(remote = "Self", deny_unknown_fields)]
pub struct Group {
    /// The names of its arguments.
    #[serde(default)]
    pub takes: Vec<String>,
    pub passes: Vec<Spanned<PassItem>>,
}

/// By hand, since an untagged enum would lose the places of all that is inside it.
impl<'de> Deserialize<'de> for Group {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct EitherForm;
        impl<'de> Visitor<'de> for EitherForm {
            type Value = Group;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a list of passes, or a table with `takes` and `passes`")
            }

            fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Group, A::Error> {
                Ok(Group { takes: Vec::new(), passes: Vec::deserialize(SeqAccessDeserializer::new(list))? })
            }

            fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<Group, A::Error> {
                Group::deserialize(MapAccessDeserializer::new(table))
            }
        }
        deserializer.deserialize_any(EitherForm)
    }
}

/// One item of a list of passes.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PassItem {
    pub shader: Option<Spanned<String>>,
    pub zero: Option<Spanned<String>>,
    pub group: Option<Spanned<String>>,
    pub passes: Option<Vec<Spanned<PassItem>>>,

    pub name: Option<String>,
    pub with: IndexMap<String, Numbers>,
    pub bind: IndexMap<String, Spanned<Bind>>,
    pub values: IndexMap<String, Numbers>,
    pub when: Option<Numbers>,
    pub repeat: Option<Numbers>,
    pub index: Option<String>,
    pub from: Option<Numbers>,
    pub down: bool,

    pub entry: Option<Spanned<String>>,
    pub threads: Option<Numbers>,
    pub workgroups: Option<Numbers>,

    pub target: Option<Spanned<TargetNames>>,
    pub vertex: Option<Spanned<String>>,
    pub vertices: Option<Numbers>,
    pub instances: Option<Numbers>,
    pub blend: Blend,
    pub clear: Option<Clear>,
    pub cull: Cull,
    pub depth: bool,
    pub multisample: bool,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a name or a list of names")]
pub enum TargetNames {
    One(String),
    Many(Vec<String>),
}

#[derive(Clone, Copy, Deserialize)]
#[serde(untagged, expecting = "expected a colour of four numbers, or false")]
pub enum Clear {
    Whether(bool),
    To([f64; 4]),
}

#[derive(Deserialize)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "expected a name, or `from` with a `filter` (linear, nearest), a `wrap` (clamp, repeat, mirror) and `mipmaps`"
)]
pub enum Bind {
    Name(String),
    Sampled { from: String, filter: Option<Filter>, wrap: Option<Wrap>, mipmaps: Option<bool> },
}

impl Bind {
    pub fn resource(&self) -> &str {
        let (Self::Name(name) | Self::Sampled { from: name, .. }) = self;
        name
    }
}
