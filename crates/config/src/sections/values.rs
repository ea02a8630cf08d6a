//! Checks on single values. They run during parsing, so that an error gets its line.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::de::Error;
use serde::{Deserialize, Deserializer};

/// Gives an enum of words the `Display` and `FromStr` that agree with the file's spelling.
macro_rules! words {
    ($($name:ident),+) => {$(
        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                self.serialize(f)
            }
        }

        impl std::str::FromStr for $name {
            type Err = kioku_protocol::Error;

            fn from_str(word: &str) -> Result<Self, Self::Err> {
                Self::deserialize(serde::de::value::StrDeserializer::<serde::de::value::Error>::new(word))
                    .map_err(|cause| crate::invalid(cause.to_string().replacen("variant", "value", 1)))
            }
        }
    )+};
}
pub(super) use words;

fn checked<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    input: D,
    check: impl FnOnce(&T) -> Result<(), String>,
) -> Result<T, D::Error> {
    let value = T::deserialize(input)?;
    check(&value).map_err(D::Error::custom)?;
    Ok(value)
}

fn require(holds: bool, otherwise: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(otherwise.to_owned()) }
}

/// For an integer field or an optional one. The top bound keeps sums of times and sizes from overflowing.
pub fn at_least<'de, const MIN: u32, D, T>(input: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: Whole,
{
    between::<MIN, { u32::MAX }, D, T>(input)
}

pub fn between<'de, const MIN: u32, const MAX: u32, D, T>(input: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: Whole,
{
    let number = u64::deserialize(input)?;
    match u32::try_from(number) {
        Ok(number) if (MIN..=MAX).contains(&number) => Ok(T::of(number)),
        _ => Err(D::Error::custom(format!("must be from {MIN} to {MAX}, not {number}"))),
    }
}

pub trait Whole {
    fn of(number: u32) -> Self;
}

impl Whole for u64 {
    fn of(number: u32) -> Self {
        number.into()
    }
}

impl Whole for usize {
    fn of(number: u32) -> Self {
        number as Self
    }
}

impl<T: Whole> Whole for Option<T> {
    fn of(number: u32) -> Self {
        Some(T::of(number))
    }
}

pub fn price<'de, D: Deserializer<'de>>(input: D) -> Result<Option<f64>, D::Error> {
    checked(input, |price: &Option<f64>| {
        let is_price = price.is_none_or(|price| (0.0..=1e6).contains(&price));
        require(is_price, "must be the dollars for a million tokens, such as 2.5")
    })
}

pub fn rooted_paths<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<PathBuf>, D::Error> {
    checked(input, |paths: &Vec<PathBuf>| match paths.iter().find(|path| !path.has_root() && !path.starts_with("~")) {
        Some(path) => Err(format!("\"{}\" must start with / or ~/", path.display())),
        None => Ok(()),
    })
}

pub fn command_prefixes<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<String>, D::Error> {
    let is_words = |rule: &str| !rule.trim().is_empty() && !rule.contains(|c| "*;&|<>()$`'\"\\\n".contains(c));
    checked(input, |rules: &Vec<String>| match rules.iter().find(|rule| !is_words(rule)) {
        Some(rule) => Err(format!(
            "{rule:?} must be the first words of one command, such as \"git push\", with no *, quotes or operators"
        )),
        None => Ok(()),
    })
}

pub fn path_patterns<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<String>, D::Error> {
    checked(input, |patterns: &Vec<String>| {
        patterns.iter().try_for_each(|pattern| {
            require(
                !pattern.trim().is_empty() && !pattern.starts_with('!') && !pattern.split('/').any(|part| part == ".."),
                &format!("{pattern:?} must be a path or a pattern such as \"*.pem\", with no .. and no leading !"),
            )?;
            globset::Glob::new(pattern).map(drop).map_err(|cause| cause.to_string())
        })
    })
}

pub fn variable_name<'de, D: Deserializer<'de>>(input: D) -> Result<Option<String>, D::Error> {
    checked(input, |name: &Option<String>| name.iter().try_for_each(|name| check_variable(name)))
}

pub fn variable_names<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<String>, D::Error> {
    checked(input, |names: &Vec<String>| names.iter().try_for_each(|name| check_variable(name)))
}

/// The message leaves the value out: the usual mistake is to paste the key itself.
fn check_variable(name: &str) -> Result<(), String> {
    require(
        name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'),
        "give the name of an environment variable, such as \"MY_API_KEY\", with no $ and not its value",
    )
}

pub fn url<'de, D: Deserializer<'de>>(input: D) -> Result<Option<String>, D::Error> {
    checked(input, |url: &Option<String>| url.iter().try_for_each(|url| check_url(url)))
}

pub fn check_url(text: &str) -> Result<(), String> {
    let valid = url::Url::parse(text).is_ok_and(|url| matches!(url.scheme(), "http" | "https"));
    require(valid, "must be an http:// or https:// address, such as \"http://127.0.0.1:8080/v1\"")
}

pub fn guarded_url<'de, D: Deserializer<'de>>(input: D) -> Result<Option<String>, D::Error> {
    checked(input, |url: &Option<String>| url.iter().try_for_each(|url| parse_guarded_url(url).map(drop)))
}

/// An address that nobody on the network can listen in on, and that is safe to show.
pub fn parse_guarded_url(text: &str) -> Result<url::Url, String> {
    let is_guarded = |url: &url::Url| {
        let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
        let is_loopback = host == "localhost" || host.parse::<std::net::IpAddr>().is_ok_and(|ip| ip.is_loopback());
        let is_bare = url.username().is_empty() && url.password().or(url.query()).or(url.fragment()).is_none();
        is_bare && (url.scheme() == "https" || url.scheme() == "http" && is_loopback)
    };
    let fault = "must be https://, or http:// on this machine, with no user name, password, query or fragment";
    url::Url::parse(text).ok().filter(is_guarded).ok_or_else(|| fault.to_owned())
}

pub fn headers<'de, D: Deserializer<'de>>(input: D) -> Result<BTreeMap<String, String>, D::Error> {
    checked(input, |headers: &BTreeMap<String, String>| {
        headers.iter().try_for_each(|(name, value)| {
            require(http::HeaderName::try_from(name).is_ok(), &format!("{name:?} is not a valid header name"))?;
            require(http::HeaderValue::try_from(value).is_ok(), &format!("{name} holds a control character"))
        })
    })
}
