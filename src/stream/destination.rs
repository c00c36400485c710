//! What `--stream` names. All of a URL but its scheme, host and port counts as a key, and no message repeats it.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use percent_encoding::percent_decode_str;

use crate::project::{self, disk};

/// Each file is written in pieces of a second, which play without the rest.
const FRAGMENTED: &str = "-fps_mode vfr -movflags +delay_moov+default_base_moof -frag_duration 1000000";

pub struct Destination {
    /// Safe to show.
    pub name: String,
    /// With its protocol, so that no file's name can be taken for an option or for another protocol.
    pub url: OsString,
    /// ffmpeg's options for the container and the protocol.
    pub format: String,
    file: Option<PathBuf>,
    key_words: Vec<String>,
}

impl Destination {
    /// A file is made here, so that one which exists is refused before anything starts.
    pub fn open(text: &str) -> Result<Self> {
        match text.trim().split_once("://") {
            Some((scheme, rest)) => Self::receiver(&scheme.to_lowercase(), rest),
            None => Self::file(Path::new(text)),
        }
    }

    fn receiver(scheme: &str, rest: &str) -> Result<Self> {
        let format = match scheme {
            "rtmp" | "rtmps" => "-f flv -flvflags no_duration_filesize",
            // With no limit, a listener that was left behind by `kill -9` would hold its port for ever.
            "srt" => "-f mpegts -listen_timeout 30000000",
            _ => bail!("a stream's URL must begin with rtmp://, rtmps:// or srt://"),
        };
        let (authority, tail) = rest.split_at(rest.find(['/', '?', '#']).unwrap_or(rest.len()));
        let (user, address) = authority.rsplit_once('@').unwrap_or(("", authority));
        let (host, port) = match address.rsplit_once(':') {
            Some((host, port)) if !address.ends_with(']') => (host, Some(port)),
            _ => (address, None),
        };
        let is_host = host.chars().all(|letter| letter.is_alphanumeric() || "-_.[:]".contains(letter));
        let is_whole = match port {
            Some(port) => port.parse::<u16>().is_ok() && (scheme == "srt" || !host.is_empty()),
            None => scheme != "srt" && !host.is_empty(),
        };
        ensure!(is_host && is_whole, "a stream's URL must be like rtmp://HOST/APP/KEY or srt://HOST:PORT");
        let private = format!("{user} {tail}");
        let private = format!("{private} {}", percent_decode_str(&private).decode_utf8_lossy());
        Ok(Self {
            name: format!("{scheme}://{address}"),
            url: format!("{scheme}://{rest}").into(),
            format: format.to_owned(),
            file: None,
            key_words: private.split(is_gap).filter(|word| !word.is_empty()).map(str::to_owned).collect(),
        })
    }

    fn file(path: &Path) -> Result<Self> {
        let format = match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("mkv") => Some("-f matroska -cluster_time_limit 1000".to_owned()),
            Some(ending @ ("mp4" | "mov")) => Some(format!("-f {ending} {FRAGMENTED}")),
            Some("ts") => Some("-f mpegts".to_owned()),
            Some("flv") => Some("-f flv".to_owned()),
            _ => None,
        };
        // It may be a URL with a slip in it, so it is not quoted.
        let format = format.context(
            "a stream goes to a URL that begins with rtmp://, rtmps:// or srt://, \
             or to a file that ends in .mkv, .mp4, .mov, .ts or .flv",
        )?;
        let create = |file: PathBuf| match File::create_new(&file) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                Err(io::Error::other("it exists, and a stream overwrites nothing"))
            }
            created => created.map(|_| file),
        };
        let file = disk::destination(path).and_then(create);
        let file = file.map_err(|error| project::Error::cannot("stream to", path, &error))?;
        let mut url = OsString::from("file:");
        url.push(&file);
        Ok(Self { name: path.display().to_string(), url, format, file: Some(file), key_words: Vec::new() })
    }

    pub fn is_file(&self) -> bool {
        self.file.is_some()
    }

    /// ffmpeg and the receiver quote a URL in parts and in forms of their own, so each of the key's words is hidden.
    pub fn without_key(&self, message: &str) -> String {
        const DISTINCTIVE: usize = 6;
        let is_private = |word: &str| {
            self.key_words.iter().any(|key| word == key || (key.len() >= DISTINCTIVE && word.contains(key)))
        };
        let pieces = message.split_inclusive(is_gap).map(|piece| {
            let (word, gap) = piece.split_at(piece.trim_end_matches(is_gap).len());
            [if is_private(word) { "*" } else { word }, gap]
        });
        pieces.flatten().collect()
    }
}

fn is_gap(letter: char) -> bool {
    !letter.is_alphanumeric()
}

/// A file that got nothing must not stand in the way of the next try.
impl Drop for Destination {
    fn drop(&mut self) {
        if let Some(file) = self.file.as_ref().filter(|file| file.metadata().is_ok_and(|it| it.len() == 0)) {
            let _ = fs::remove_file(file);
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn the_name_is_the_scheme_the_host_and_the_port() {
        for (url, name) in [
            (" RTMP://live.example.org/app/key\n", "rtmp://live.example.org"),
            ("rtmps://user:p@ss@example.org:443/app/key", "rtmps://example.org:443"),
            ("rtmp://[::1]/app/key", "rtmp://[::1]"),
            ("srt://:9000?mode=listener&passphrase=a/b@c", "srt://:9000"),
        ] {
            assert_eq!(Destination::open(url).unwrap().name, name);
        }
    }

    proptest! {
        #[test]
        fn no_message_holds_the_key(
            key in "Q[a-zA-Z0-9]{0,20}Z",
            form in prop::sample::select(vec![
                "rtmp://host/app/KEY",
                "rtmp://host/app/live_1_KEY?bandwidthtest=true",
                "rtmp://host/app?KEY",
                "rtmp://host/app/a%20KEY",
                "rtmp://user:KEY@host/app",
                "rtmp://user:KEY/more@host/app",
                "rtmp://host KEY",
                "rtmp:/host/app/KEY",
                "host/app/KEY",
                "https://host/KEY",
                "srt://host?streamid=KEY",
                "srt://host:9000?streamid=#!::r=KEY,m=publish&passphrase=KEY",
            ]),
        ) {
            let url = form.replace("KEY", &key);
            let shown = match Destination::open(&url) {
                Ok(to) => format!("{} {}", to.name, to.without_key(&format!("`{url}` failed: no stream {key}."))),
                Err(error) => format!("{error:#}"),
            };
            prop_assert!(!shown.contains(&key), "{shown}");
        }
    }
}
