//! Times as people and programs spell them. One without a zone is in UTC.

use std::sync::LazyLock;

use jiff::Timestamp;
use jiff::civil::{Date, Time};
use jiff::tz::TimeZone;
use kioku_protocol::text::one_line;
use kioku_protocol::{Millis, Result};
use regex::{Captures, Regex};
use serde_json::Value;

use super::parse::invalid;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
const FILLERS: [&str; 12] = ["on", "at", "of", "the", "t", "st", "nd", "rd", "th", "z", "utc", "gmt"];

static CLOCK: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?x) (?<hour>[0-9]{1,2})
        (?: [:時](?<minute>[0-9]{2})分? (?: :?(?<second>[0-9]{2})秒? (?:[.,](?<fraction>[0-9]+))? )?
            \s*(?:(?<half>[ap])\.?m\.?)?
          | \s*(?<bare_half>[ap])\.?m(?:\.|(?-u:\b)) )
        (?: \s*(?:utc|gmt)?\s*(?<sign>[+-])(?<zone_hour>[0-9]{1,2}):?(?<zone_minute>[0-9]{2})? (?-u:\b) )?";
    Regex::new(pattern).expect("a valid pattern")
});

enum Unread {
    Nonsense,
    EitherOrder,
}

pub fn parse(value: &Value) -> Result<Option<Millis>> {
    let text = match value {
        Value::Null => return Ok(None),
        Value::String(text) if text.trim().is_empty() => return Ok(None),
        Value::String(text) => text.trim().to_owned(),
        other => other.to_string(),
    };
    read(&text).map(|time| Some(time.as_millisecond())).map_err(|unread| {
        let why = match unread {
            Unread::Nonsense => "is not a date",
            Unread::EitherOrder => "could have the day or the month first",
        };
        invalid(format!("the time `{}` {why}", one_line(&text, 60)))
            .hint("Write it like 2024-05-08 or 2024-05-08T13:56Z.")
    })
}

fn read(text: &str) -> Result<Timestamp, Unread> {
    if let Ok(time) = text.parse() {
        return Ok(time);
    }
    if let Ok(civil) = text.parse::<jiff::civil::DateTime>() {
        return in_utc(civil);
    }
    if let Ok(number) = text.parse::<f64>() {
        return since_epoch(number).ok_or(Unread::Nonsense);
    }
    if let Ok(time) = jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(text) {
        return Ok(time);
    }
    let text = text.to_lowercase();
    // git puts the year between the clock and the zone.
    let text = match text.rsplitn(3, ' ').collect::<Vec<_>>()[..] {
        [zone, year, start] if zone.starts_with(['+', '-']) && year.parse::<u16>().is_ok() => {
            format!("{start} {zone} {year}")
        }
        _ => text,
    };
    let Some(found) = CLOCK.captures(&text) else { return in_utc(date(&text)?.into()) };
    let (time, offset_s) = clock(&found).ok_or(Unread::Nonsense)?;
    let local = in_utc(date(&text.replacen(&found[0], " ", 1))?.to_datetime(time))?;
    Timestamp::from_millisecond(local.as_millisecond() - offset_s * 1000).or(Err(Unread::Nonsense))
}

fn in_utc(civil: jiff::civil::DateTime) -> Result<Timestamp, Unread> {
    TimeZone::UTC.to_timestamp(civil).or(Err(Unread::Nonsense))
}

/// Its size tells the unit. A small number is a year or a spreadsheet's day, and no time in 1970.
fn since_epoch(number: f64) -> Option<Timestamp> {
    let units = [(1e17, 1e-6), (1e14, 1e-3), (1e11, 1.0), (1e8, 1e3)];
    let (_, to_millis) = units.iter().find(|(least, _)| number >= *least)?;
    Timestamp::from_millisecond((number * to_millis).round() as Millis).ok()
}

/// With the zone's offset in seconds.
fn clock(found: &Captures<'_>) -> Option<(Time, i64)> {
    let number = |name| found.name(name).map_or(Some(0), |digits| digits.as_str().parse::<i8>().ok());
    let hour = match (number("hour")?, found.name("half").or(found.name("bare_half"))) {
        (hour, None) => hour,
        (hour @ 1..=12, Some(half)) => hour % 12 + if half.as_str() == "p" { 12 } else { 0 },
        _ => return None,
    };
    let nanoseconds = format!("{:0<9.9}", found.name("fraction").map_or("", |digits| digits.as_str())).parse().ok()?;
    let sign = if found.name("sign").is_some_and(|sign| sign.as_str() == "-") { -1 } else { 1 };
    let offset = i64::from(number("zone_hour")?) * 3600 + i64::from(number("zone_minute")?) * 60;
    Some((Time::new(hour, number("minute")?, number("second")?, nanoseconds).ok()?, sign * offset))
}

fn date(text: &str) -> Result<Date, Unread> {
    let mut named = None;
    for word in text.split(|c: char| !c.is_alphabetic() || "年月日".contains(c)).filter(|word| !word.is_empty()) {
        let starts = |name: &&str| word.len() >= 3 && name.starts_with(word);
        match MONTHS.iter().position(starts) {
            Some(month) if named.is_none() => named = Some(month as i16 + 1),
            None if FILLERS.contains(&word) || WEEKDAYS.iter().any(starts) => {}
            _ => return Err(Unread::Nonsense),
        }
    }
    let numbers = text.split(|c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty());
    let numbers: Vec<i16> = numbers.map(str::parse).collect::<Result<_, _>>().or(Err(Unread::Nonsense))?;
    let (year, month, day) = match (named, &numbers[..]) {
        (Some(month), &[year @ 1000..=9999]) | (None, &[year @ 1000..=9999, month]) => (year, month, 1),
        (Some(month), &[day, year @ 1000..=9999] | &[year @ 1000..=9999, day]) => (year, month, day),
        (Some(month), &[day, year @ 0..=99]) if text.contains('-') => {
            (year + if year < 69 { 2000 } else { 1900 }, month, day)
        }
        (None, &[year @ 1000..=9999, month, day]) => (year, month, day),
        (None, &[day, month, year @ 1000..=9999]) if day > 12 || day == month || text.contains('.') => {
            (year, month, day)
        }
        (None, &[month, day @ 13..=31, year @ 1000..=9999]) => (year, month, day),
        (None, &[1..=31, 1..=31, _]) => return Err(Unread::EitherOrder),
        _ => return Err(Unread::Nonsense),
    };
    let small = |number: i16| i8::try_from(number).or(Err(Unread::Nonsense));
    Date::new(year, small(month)?, small(day)?).or(Err(Unread::Nonsense))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_usual_spellings_give_the_same_time() {
        let at = |text: &str| Some(text.parse::<Timestamp>().unwrap().as_millisecond());
        for spelling in [
            "2023-05-18T13:56:00Z",
            "2023-05-18 13:56",
            "2023-05-18T22:56:00+09:00",
            "2023-05-18 13:56:00.000 UTC",
            "2023-05-18 09:56:00 -0400",
            "2023/5/18 13:56",
            "1:56 pm on 18 May, 2023",
            "Thursday, May 18th, 2023 at 1:56 P.M.",
            "Thu, 18 May 2023 09:56:00 EDT",
            "Thu May 18 15:56:00 2023 +0200",
            "5/18/2023 1:56:00 PM",
            "18.05.2023 13:56",
            "2023年5月18日 13時56分",
            "1684418160",
        ] {
            assert_eq!(parse(&json!(spelling)), Ok(at("2023-05-18T13:56Z")), "{spelling}");
        }
        for spelling in [json!("8 May 2023"), json!("08-May-23"), json!(20230508), json!(1_683_504_000_000_i64)] {
            assert_eq!(parse(&spelling), Ok(at("2023-05-08T00:00Z")), "{spelling}");
        }
    }

    #[test]
    fn what_is_no_time_or_could_be_two_is_refused() {
        assert!(parse(&json!("01/02/2024")).unwrap_err().message.contains("day or the month"));
        for spelling in [json!("soon"), json!("2023-02-30"), json!("2023-05-08 25:00"), json!(45054), json!([])] {
            assert!(parse(&spelling).unwrap_err().message.contains("is not a date"), "{spelling}");
        }
    }
}
