//! Rewrites an effect's name in the config, and wherever it stands as `effect:NAME`.

use std::ops::Range;

use serde_json::Value as Json;
use toml::de::DeTable;

use crate::project::Error;
use crate::project::config::{EFFECT_ROUTES, document};
use crate::texture::Source;

#[derive(Clone)]
pub struct NewName {
    pub old: String,
    pub new: String,
}

impl NewName {
    fn sources(&self) -> [String; 2] {
        [&self.old, &self.new].map(|name| Source::Effect(name.clone()).to_string())
    }

    pub fn follow_in_values(&self, values: &mut Json) {
        match values {
            Json::Object(members) => members.values_mut().for_each(|member| self.follow_in_values(member)),
            Json::Array(items) => items.iter_mut().for_each(|item| self.follow_in_values(item)),
            Json::String(text)
                if let [old, new] = self.sources()
                    && *text == old =>
            {
                *text = new
            }
            _ => {}
        }
    }

    /// In TOML and JSON the value ends at a quote, and in `@default(effect:NAME)` at a bracket.
    pub(super) fn follow_in_text(&self, text: &str) -> String {
        let [old, new] = self.sources();
        let rewrite = |text: String, end| text.replace(&format!("{old}{end}"), &format!("{new}{end}"));
        ['"', '\'', ')'].into_iter().fold(text.to_owned(), rewrite)
    }

    /// Changes the names alone, so that comments and layout stay.
    pub(super) fn follow_in_config(&self, before: &str) -> Result<String, Error> {
        let mut text = self.follow_in_text(before);
        // A table may be opened many times, and the parser tells of only one of the places.
        while let Some((span, replacement)) = self.next_edit(&text) {
            text.replace_range(span, &replacement);
        }
        if DeTable::parse(before).is_ok() && DeTable::parse(&text).is_err() {
            return Err(Error::Stale(format!("it has values for `{}` already", self.new)));
        }
        Ok(text)
    }

    fn next_edit(&self, config: &str) -> Option<(Range<usize>, String)> {
        let config = document(config);
        let quoted = |text: &str| toml::Value::from(text).to_string();
        let table = || {
            let key =
                config.get("params")?.get_ref().as_table()?.keys().find(|key| *key.get_ref() == self.old)?;
            let is_bare =
                self.new.chars().all(|letter| letter.is_ascii_alphanumeric() || "_-".contains(letter));
            Some((key.span(), if is_bare { self.new.clone() } else { quoted(&self.new) }))
        };
        let first_effect = || {
            let name = config.get("effect").filter(|name| name.get_ref().as_str() == Some(&self.old))?;
            Some((name.span(), quoted(&self.new)))
        };
        let permission = || {
            let mut paths = config.get("server")?.get_ref().get("visitors_may")?.get_ref().as_array()?.iter();
            paths.find_map(|path| {
                Some((path.span(), quoted(&self.follow_in_route(path.get_ref().as_str()?)?)))
            })
        };
        table().or_else(first_effect).or_else(permission)
    }

    /// `None` for an API path that is not the effect's.
    fn follow_in_route(&self, path: &str) -> Option<String> {
        let mut parts: Vec<_> = path.split('/').collect();
        let route = parts.iter().position(|part| EFFECT_ROUTES.contains(part))?;
        *parts.get_mut(route + 1).filter(|effect| **effect == self.old)? = &self.new;
        Some(parts.join("/"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_to_write_a_table_follows_and_nothing_else_does() {
        for config in [
            "effect = \"NAME\" # old\n[params.NAME.blur]\nold = 'old'\n[params.NAME]\n[[params.NAME.holes]]\n[[params.NAME.holes]]",
            "params.NAME.a = 1\nparams.older.a = 'effect:older'\nparams . NAME . b = 'effect:NAME'",
            "[params]\nNAME = { a = 1 }\nother.old = 2",
            "server.visitors_may = [\"/api/params/NAME/old\", \"presets/NAME\", 'params/other/old']",
        ] {
            let name = NewName { old: "old".into(), new: "new".into() };
            let followed = name.follow_in_config(&config.replace("NAME", "old")).unwrap();
            assert_eq!(followed, config.replace("NAME", "new"));
        }
        let name = NewName { old: "old".into(), new: "né 2".into() };
        assert_eq!(name.follow_in_config("[params.'old']").unwrap(), "[params.\"né 2\"]");
    }
}
