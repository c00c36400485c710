//! `config.toml`. An error gives the place of a mistake, and quotes neither its line nor its value: any line may hold
//! a token or a stream's key that is misspelt or out of place.

use std::ops::Range;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value as Json};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{CONFIG, Project};
use crate::diagnostic::{Diagnostic, Diagnostics, Location, suggestion};
use crate::files::{FileError, Files};
use crate::params::{Kind, Misfit, Schema, not_finite, segments};
use crate::picture;

pub const MAX_LOOP_BUDGET: u32 = 1 << 30;

/// The clock's limit.
pub const MAX_SECONDS: f64 = 1e12;

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// The effect to start with when none is remembered.
    pub effect: Option<String>,
    pub server: ServerConfig,
    pub window: WindowConfig,
    pub stream: StreamConfig,
    pub engine: EngineConfig,
    /// `[params.EFFECT]`.
    pub params: Map<String, Json>,
    #[serde(skip)]
    text: String,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub struct ServerConfig {
    #[serde(deserialize_with = "address")]
    pub listen: String,
    pub token: Option<String>,
    pub controls_only: bool,
    /// Under `controls_only`, the API paths that can be changed; all, if there is no list.
    pub visitors_may: Option<Vec<String>>,
    /// Under `controls_only`, the files, folders, effects and camera that a parameter can be set to.
    pub visitor_files: Vec<String>,
    /// A port, or an address and a port.
    #[serde(deserialize_with = "address")]
    pub osc: Option<String>,
    /// The port on which senders of OSC get changes back; 0 for their own.
    pub osc_reply: Option<u16>,
    pub hosts: Vec<String>,
    pub origins: Vec<String>,
}

impl Default for ServerConfig {
    fn default() -> Self {
        let listen = "127.0.0.1:7878".to_owned();
        Self {
            listen,
            token: None,
            controls_only: false,
            visitors_may: None,
            visitor_files: Vec::new(),
            osc: None,
            osc_reply: None,
            hosts: Vec::new(),
            origins: Vec::new(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub struct WindowConfig {
    #[serde(deserialize_with = "size")]
    pub size: [u32; 2],
    /// The picture's size, where it is not to follow the window's.
    #[serde(deserialize_with = "size")]
    pub canvas: Option<[u32; 2]>,
    /// From 1.
    pub monitor: Option<usize>,
    pub fullscreen: bool,
    pub headless: bool,
}

impl Default for WindowConfig {
    fn default() -> Self {
        Self { size: [1280, 720], canvas: None, monitor: None, fullscreen: false, headless: false }
    }
}

impl WindowConfig {
    /// At the start.
    pub fn picture_size(&self) -> [u32; 2] {
        self.canvas.unwrap_or(self.size)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub struct StreamConfig {
    /// A URL or a file.
    pub to: Option<String>,
    /// The most kilobits a second.
    pub bitrate: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub struct EngineConfig {
    #[serde(deserialize_with = "loop_budget")]
    pub loop_budget: u32,
    /// Look for changes on a timer, for mounts that send no events.
    pub poll: bool,
    /// The seconds after which a live run's `time` starts again at zero; 0 for never.
    #[serde(deserialize_with = "wrap")]
    pub wrap: f64,
    /// The file or the device that a live run hears.
    pub audio: Option<String>,
    /// The camera that a live run opens.
    pub camera: Option<String>,
}

impl Default for EngineConfig {
    fn default() -> Self {
        Self { loop_budget: 50_000, poll: false, wrap: 8.0 * 3600.0, audio: None, camera: None }
    }
}

/// A port alone is one on loopback.
fn address<'de, D: Deserializer<'de>, T: From<String>>(toml: D) -> Result<T, D::Error> {
    let text = match toml::Value::deserialize(toml)? {
        toml::Value::String(text) => text,
        other => other.to_string(),
    };
    ServerConfig::address(&text).map(T::from).map_err(D::Error::custom)
}

fn size<'de, D: Deserializer<'de>, T: From<[u32; 2]>>(toml: D) -> Result<T, D::Error> {
    let size = match toml::Value::deserialize(toml)? {
        toml::Value::String(text) => picture::parse_size(&text),
        other => match other.try_into::<Vec<u32>>().as_deref() {
            Ok(&[width, height]) => picture::check_size([width, height]),
            _ => Err("expected a width and a height in whole pixels, such as [1280, 720]".to_owned()),
        },
    };
    size.map(T::from).map_err(D::Error::custom)
}

fn loop_budget<'de, D: Deserializer<'de>>(toml: D) -> Result<u32, D::Error> {
    let rounds =
        Some(f64::deserialize(toml)?).filter(|rounds| (1.0..=f64::from(MAX_LOOP_BUDGET)).contains(rounds));
    rounds.map(|rounds| rounds as u32).ok_or_else(|| D::Error::custom("expected a number from 1 to 2^30"))
}

fn wrap<'de, D: Deserializer<'de>>(toml: D) -> Result<f64, D::Error> {
    let seconds = Some(f64::deserialize(toml)?).filter(|seconds| (0.0..=MAX_SECONDS).contains(seconds));
    seconds.ok_or_else(|| D::Error::custom("expected seconds from 0 to 1e12"))
}

impl ServerConfig {
    /// A host and a port, from those or from a port alone, which is then one on loopback.
    pub fn address(text: &str) -> Result<String, String> {
        let (host, port) = text.trim().rsplit_once(':').unwrap_or(("127.0.0.1", text.trim()));
        let port = port.parse::<u16>().ok().filter(|_| !host.is_empty());
        let port =
            port.ok_or("expected a port up to 65535, or an address and a port such as 127.0.0.1:7878")?;
        Ok(format!("{host}:{port}"))
    }
}

impl Project {
    /// The defaults where there is no `config.toml`. A lone file has none: one beside it is another program's.
    pub fn config(&self) -> Result<Config, Diagnostic> {
        if self.lone.is_some() {
            return Ok(Config::default());
        }
        match self.text(CONFIG) {
            Ok(text) => Config::parse(&text),
            Err(FileError::Missing(_)) => Ok(Config::default()),
            Err(error) => Err(Location::of_file(CONFIG).error(error)),
        }
    }
}

impl Config {
    fn parse(text: &str) -> Result<Self, Diagnostic> {
        let document = document(text);
        let (span, message) = match (toml::from_str(text), not_finite(&document)) {
            (Err(error), _) => (error.span().unwrap_or_default(), without_value(error.message()).to_owned()),
            (Ok(_), Some(span)) => (span, "expected a finite number".to_owned()),
            (Ok(config), None) => {
                let config = Self { text: text.to_owned(), ..config };
                let mistake = config.visitor_mistakes(check_route).next();
                return mistake.map_or(Ok(config), Err);
            }
        };
        // In text that is not TOML, the parser may take a piece of a value for a key.
        let key = DeTable::parse(text).ok().and_then(|_| key_at(&document, span.start));
        let key = key.map_or_else(String::new, |key| format!("`{key}`: "));
        Err(unquoted_error(text, span, key + &message))
    }

    /// Points at the key in `config.toml`.
    pub fn diagnose(&self, effect: &str, misfit: &Misfit) -> Diagnostic {
        let within = misfit.path.split('/').filter(|part| !part.is_empty());
        let keys: Vec<_> = ["params", effect].into_iter().chain(within).collect();
        Diagnostic { effect: effect.to_owned(), ..self.mistake_at(&keys, &misfit.reason) }
    }

    /// An error for each effect that the config names and `known` lacks.
    pub fn unknown_effects(&self, known: &[&str]) -> Diagnostics {
        let named = self.params.keys().map(|name| (name.as_str(), vec!["params", name]));
        let named = named.chain(self.effect.as_deref().map(|name| (name, vec!["effect"])));
        let allowed = self.server.visitors_may.iter().flatten().filter_map(|path| effect_in(path));
        let named = named.chain(allowed.map(|name| (name, vec!["server", "visitors_may"])));
        let unknown = named.filter(|(name, _)| !known.contains(name));
        let reason = |name| format!("there is no effect `{name}`{}", suggestion(name, known.iter().copied()));
        unknown.map(|(name, keys)| self.mistake_at(&keys, &reason(name))).collect()
    }

    /// An error for each entry of `visitors_may` that names a parameter which the effect lacks.
    pub fn unknown_parameters(&self, effect: &str, schema: &Schema) -> Diagnostics {
        let mistakes = self.visitor_mistakes(|path| check_parameter(path, effect, schema));
        mistakes.map(|mistake| Diagnostic { effect: effect.to_owned(), ..mistake }).collect()
    }

    fn visitor_mistakes(
        &self,
        check: impl Fn(&str) -> Result<(), String>,
    ) -> impl Iterator<Item = Diagnostic> {
        self.server.visitors_may.iter().flatten().enumerate().filter_map(move |(index, path)| {
            Some(self.mistake_at(&["server", "visitors_may", &index.to_string()], &check(path).err()?))
        })
    }

    /// An error at the last of `keys` that the file has.
    fn mistake_at(&self, keys: &[&str], reason: &str) -> Diagnostic {
        let span = span_of(&document(&self.text), keys).unwrap_or_default();
        let message = format!("`{}`: {reason}", keys.join("."));
        unquoted_error(&self.text, span, message)
    }
}

/// The routes whose next segment is an effect.
pub(super) const EFFECT_ROUTES: [&str; 4] = ["params", "drivers", "presets", "history"];

/// All else that visitors can change.
const OTHER_PATHS: [&str; 7] =
    ["active", "pointer", "clock", "clock/step", "clock/reset", "beat", "beat/tap"];

/// Of an API path in `visitors_may`.
fn parts(path: &str) -> Vec<&str> {
    path.trim_start_matches("/api/").split('/').filter(|part| !part.is_empty()).collect()
}

/// A misspelt path would allow nothing, so it is a mistake.
fn check_route(path: &str) -> Result<(), String> {
    let parts = parts(path);
    let whole = parts.join("/");
    if parts.first().is_none_or(|route| EFFECT_ROUTES.contains(route)) || OTHER_PATHS.contains(&&*whole) {
        return Ok(());
    }
    let known = EFFECT_ROUTES.into_iter().chain(OTHER_PATHS);
    let all = known.clone().collect::<Vec<_>>().join(", ");
    Err(format!("expected one of the paths that visitors can change ({all}){}", suggestion(&whole, known)))
}

fn effect_in(path: &str) -> Option<&str> {
    match parts(path)[..] {
        [route, effect, ..] if EFFECT_ROUTES.contains(&route) => Some(effect),
        _ => None,
    }
}

/// Passes any path that is not about a parameter of `effect`.
fn check_parameter(path: &str, effect: &str, mut schema: &Schema) -> Result<(), String> {
    let parts = parts(path);
    let ["params" | "drivers", named, within @ ..] = &parts[..] else { return Ok(()) };
    for name in within.iter().filter(|_| *named == effect).flat_map(|part| segments(part)) {
        schema = match &schema.kind {
            Kind::Object(members) => members.get(name).ok_or_else(|| {
                let hint = suggestion(name, members.keys().map(String::as_str));
                format!("`{effect}` has no parameter `{name}`{hint}")
            })?,
            Kind::List { item, .. } => item,
            _ => break,
        };
    }
    Ok(())
}

fn unquoted_error(text: &str, span: Range<usize>, message: String) -> Diagnostic {
    let mut error = Location::of_span(CONFIG, text, span).error(message);
    error.location.source.clear();
    error
}

/// serde says ``invalid type: integer `7`, expected a string``.
fn without_value(message: &str) -> &str {
    let quotes_value = ["invalid type", "invalid value"].iter().any(|start| message.starts_with(start));
    message.rfind("expected ").filter(|_| quotes_value).map_or(message, |start| &message[start..])
}

/// As much of `text` as can be parsed.
pub(super) fn document(text: &str) -> DeValue<'_> {
    DeValue::Table(DeTable::parse_recoverable(text).0.into_inner())
}

/// The dotted key whose name or value holds the byte at `offset`.
fn key_at(value: &DeValue, offset: usize) -> Option<String> {
    value.as_table()?.iter().find_map(|(key, value)| {
        let name = key.get_ref();
        let holds = key.span().contains(&offset) || value.span().contains(&offset);
        key_at(value.get_ref(), offset)
            .map(|inner| format!("{name}.{inner}"))
            .or(holds.then(|| name.to_string()))
    })
}

fn span_of(value: &DeValue, keys: &[&str]) -> Option<Range<usize>> {
    let (first, rest) = keys.split_first()?;
    let (span, inner): (_, &Spanned<DeValue>) = match value {
        DeValue::Table(table) => {
            table.iter().find(|(key, _)| key.get_ref() == first).map(|(key, inner)| (key.span(), inner))?
        }
        _ => value.get(first.parse::<usize>().ok()?).map(|item| (item.span(), item))?,
    };
    span_of(inner.get_ref(), rest).or(Some(span))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_commented_config_states_the_defaults() {
        let config = Config::parse(include_str!("../../config.toml")).unwrap();
        assert_eq!(Config { text: String::new(), effect: None, ..config }, Config::default());
    }

    #[test]
    fn a_mistake_names_its_key_and_line() {
        for (text, line, start) in [
            (
                "[window]\n\nfulscreen = true",
                3,
                "`window.fulscreen`: unknown field `fulscreen`, expected one of",
            ),
            ("[window]\nheadless = 'yes'", 2, "`window.headless`: expected a boolean"),
            ("[window]\nsize = [0, 9]", 2, "`window.size`: 0x9: each side must be from 1 to 8192"),
            ("[window]\nsize = [1, 2, 3]", 2, "`window.size`: expected a width and a height"),
            ("\nserver.listen = 'localhost'", 2, "`server.listen`: expected a port"),
            ("[params.cut]\nlight = [0, nan]", 2, "`params.cut.light`: expected a finite number"),
            ("[sever]", 1, "`sever`: unknown field"),
            ("[server]\ntoken = abc", 2, "string values must be quoted"),
        ] {
            let mistake = Config::parse(text).unwrap_err();
            assert_eq!(mistake.location.line, line, "{mistake}");
            assert!(mistake.message.starts_with(start), "{mistake}");
        }
    }

    #[test]
    fn no_mistake_quotes_a_secret_however_its_line_is_written() {
        let parts: [&[&str]; 6] = [
            &["", "[server]\n", "[stream]\n", "[window]\n", "[params]\n", "server = { ", "effect = 'a' # "],
            &["token", "Token", "tokn", "'token'", "server.token", "to", "stream", ""],
            &[" = ", ": ", " ", "\t", "\n", " =\n", "==", ""],
            &["'", "\"", "“", "", "["],
            &["7731", "a7731", "a.7731", "a7731==", "77317731773177317731", "rtmp://host/7731"],
            &["'", "\"", "", "', nope = 1 }", "' # Mine."],
        ];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let text = parts.map(|choices| *random.choice(choices).unwrap()).concat();
            let mistakes =
                Config::parse(&text).map_or_else(Vec::from, |config| config.unknown_effects(&["b"]));
            assert!(!format!("{mistakes:?}").contains("7731"), "{text}: {mistakes:?}");
        }
    }

    #[test]
    fn an_unknown_effect_is_found_in_what_visitors_may() {
        let text = "server.visitors_may = ['params/silk', 'clock/reset', 'presets', '/api/presets/slik/a']";
        let [mistake] = &Config::parse(text).unwrap().unknown_effects(&["silk"])[..] else { panic!() };
        assert_eq!(mistake.message, "`server.visitors_may`: there is no effect `slik`; did you mean `silk`?");
    }

    #[test]
    fn a_misfit_is_found_inside_a_list() {
        let config = Config::parse("[params.cut]\nholes = [\n  {},\n  { radius = -1 },\n]").unwrap();
        let mistake =
            config.diagnose("cut", &Misfit { path: "holes/1/radius".into(), reason: "too small".into() });
        assert_eq!(mistake.location.to_string(), "config.toml:4:5");
        assert_eq!(mistake.message, "`params.cut.holes.1.radius`: too small");
    }
}
