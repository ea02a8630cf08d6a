//! The days that a query speaks of, in English, Japanese or Chinese.

use std::ops::Range;
use std::sync::LazyLock;

use jiff::civil::Date;
use jiff::{Span, ZonedDateTime};
use kioku_protocol::Millis;
use regex::{Captures, Regex};

const MONTH: &str = "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|\
    sept?(?:ember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?";
const WEEKDAY: &str = "monday|tuesday|wednesday|thursday|friday|saturday|sunday";
const NUMBER: &str = "one|two|three|four|five|six|seven|eight|nine|ten";
/// A date with no year is looked for in this many years.
const YEARS: i16 = 10;

/// Words for the unit of time that is now, or so many back. Of two that overlap, the longer comes first.
const NAMED: &[(&str, Unit, i64)] = &[
    ("~day before yesterday~|一昨日|おととい|前天", Unit::Day, 2),
    ("~yesterday~|~last night~|昨日|昨夜|昨天|昨晚", Unit::Day, 1),
    ("~today~|~this morning~|今日|今朝|今天", Unit::Day, 0),
    ("先々週|上上周", Unit::Week, 2),
    ("~last week(?:end)?~|先週|上周|上週|上个?星期", Unit::Week, 1),
    ("~this week~|今週|本周|这周|這週|这个?星期", Unit::Week, 0),
    ("~last month~|先月|上[个個]月", Unit::Month, 1),
    ("~this month~|今月|本月|这个月|這個月", Unit::Month, 0),
    ("~last year~|去年|昨年", Unit::Year, 1),
    ("~this year~|今年", Unit::Year, 0),
];

/// The first that matches wins, so the more exact come first.
const SPELLINGS: &[(&str, Form)] = &[
    ("~YEAR[-/](?<month>[0-9]{1,2})(?:[-/](?<day>[0-9]{1,2}))?~", Form::Calendar),
    ("(?:YEAR年 ?)?(?<month>[0-9]{1,2})月(?: ?(?<day>[0-9]{1,2})[日号])?", Form::Calendar),
    ("~DAY (?:of )?MONTH,? ?YEAR~", Form::Calendar),
    (r"~MONTH\.? DAY(?:, ?| )YEAR~", Form::Calendar),
    ("~MONTH(?:,| of)? YEAR~", Form::Calendar),
    ("~MONTH DAY~", Form::Calendar),
    ("~LEADDAY (?:of )?MONTH~", Form::Calendar),
    ("~LEADMONTH~", Form::Calendar),
    ("~LEADYEAR~", Form::Calendar),
    ("YEAR年", Form::Calendar),
    ("~COUNT UNITs? ago~", Form::Ago),
    ("(?<count>[0-9]{1,3}) ?(?<unit>日|天|週間|周|[かヶカ个]月|年)前", Form::Ago),
    ("~(?:last|past) COUNT UNITs?~", Form::Past),
    ("~(?:past|in the last) UNIT~", Form::Past),
    ("~(?:last|on|since) WEEKDAY~", Form::Weekday),
];

#[derive(Clone, Copy)]
enum Form {
    Calendar,
    Ago,
    Past,
    Weekday,
    Named(Unit, i64),
}

#[derive(Clone, Copy)]
enum Unit {
    Day,
    Week,
    Month,
    Year,
}

impl Unit {
    fn named(name: &str) -> Self {
        match name {
            "day" | "日" | "天" => Self::Day,
            "week" | "週間" | "周" => Self::Week,
            "year" | "年" => Self::Year,
            _ => Self::Month,
        }
    }

    fn add(self, date: Date, count: i64) -> Option<Date> {
        let span = match self {
            Self::Day => Span::new().try_days(count),
            Self::Week => Span::new().try_weeks(count),
            Self::Month => Span::new().try_months(count),
            Self::Year => Span::new().try_years(count),
        };
        date.checked_add(span.ok()?).ok()
    }

    /// The day, week, month or year that `date` is in.
    fn around(self, date: Date) -> Option<Range<Date>> {
        let start = match self {
            Self::Day => date,
            Self::Week => Self::Day.add(date, -i64::from(date.weekday().to_monday_zero_offset()))?,
            Self::Month => date.first_of_month(),
            Self::Year => date.first_of_year(),
        };
        Some(start..self.add(start, 1)?)
    }
}

#[derive(Debug)]
pub struct Period {
    /// As the query has it.
    pub wording: String,
    pub spans: Vec<Range<Millis>>,
    /// Words like "last week" meant other days when a memory used them, so they are not looked for in its text.
    pub is_relative: bool,
}

/// `~` is the edge of a word, and a name in capitals is that part of a date.
fn compile(pattern: &str) -> Regex {
    let pattern = pattern
        .replace("WEEKDAY", &format!("(?<weekday>{WEEKDAY})"))
        .replace("LEAD", "(?:in|on|during|of|from|since|after|before|until|last|early|late|mid)[ -]")
        .replace("YEAR", "(?<year>(?:19|20)[0-9]{2})")
        .replace("MONTH", &format!("(?<month>{MONTH})"))
        .replace("DAY", "(?<day>[0-9]{1,2})(?:st|nd|rd|th)?")
        .replace("COUNT", &format!("(?<count>[0-9]{{1,3}}|a|{NUMBER})"))
        .replace("UNIT", "(?<unit>day|week|month|year)");
    Regex::new(&format!("(?i){}", pattern.replace('~', r"(?-u:\b)"))).expect("the pattern is valid")
}

pub fn find(query: &str, now: &ZonedDateTime) -> Option<Period> {
    static PATTERNS: LazyLock<Vec<(Regex, Form)>> = LazyLock::new(|| {
        let named = NAMED.iter().map(|&(words, unit, back)| (words, Form::Named(unit, back)));
        SPELLINGS.iter().copied().chain(named).map(|(pattern, form)| (compile(pattern), form)).collect()
    });
    PATTERNS.iter().filter(|(pattern, _)| pattern.is_match(query)).find_map(|(pattern, form)| {
        let found = pattern.captures(query)?;
        let whole = found.get(0)?;
        let mut days = days(&found, *form, now.date())?;
        let latest = days.first()?.clone();
        // The word that leads up to the date may or may not be part of the match.
        let lead = query[..whole.start()].split_whitespace().next_back();
        let leads = [lead.unwrap_or_default(), whole.as_str().split(' ').next()?].map(str::to_lowercase);
        let is_led_by = |words: [&str; 2]| leads.iter().any(|lead| words.contains(&lead.as_str()));
        if !is_near(&query[..whole.start()]) {
            if is_led_by(["since", "after"]) {
                days = vec![Range { start: latest.start, end: now.date().tomorrow().ok()? }];
            } else if is_led_by(["before", "until"]) {
                days = vec![Range { start: Date::new(1900, 1, 1).ok()?, end: latest.end }];
            }
        }
        let instant =
            |date: Date| Some(date.to_zoned_datetime(now.time_zone().clone()).ok()?.timestamp().as_millisecond());
        let spans = days.iter().filter_map(|days| Some(instant(days.start)?..instant(days.end)?)).collect();
        Some(Period { wording: whole.as_str().into(), spans, is_relative: !matches!(form, Form::Calendar) })
    })
}

/// "The week before 8 May" is close to that day, and not all the time up to it.
fn is_near(lead: &str) -> bool {
    let is_unit = |word: &str| ["day", "days", "week", "weeks", "weekend"].iter().any(|unit| word.ends_with(unit));
    lead.split_whitespace().rev().take(2).any(is_unit)
}

/// The latest come first.
fn days(found: &Captures<'_>, form: Form, today: Date) -> Option<Vec<Range<Date>>> {
    let text = |name: &str| found.name(name).map(|part| part.as_str().to_lowercase());
    let number = |name: &str, words: &str| {
        let text = text(name)?;
        let start = text.get(..3).unwrap_or(&text);
        let position = || (1..).zip(words.split('|')).find(|(_, word)| word.starts_with(start));
        text.parse::<i16>().ok().or_else(|| Some(position()?.0))
    };
    let count = number("count", NUMBER).map_or(1, i64::from);
    let unit = || text("unit").map(|name| Unit::named(&name));
    let only = match form {
        Form::Calendar => {
            let (month, day) = (number("month", MONTH), number("day", ""));
            let unit = day.and(Some(Unit::Day)).or(month.and(Some(Unit::Month))).unwrap_or(Unit::Year);
            let within = |year| unit.around(Date::new(year, month.unwrap_or(1) as i8, day.unwrap_or(1) as i8).ok()?);
            let Some(year) = number("year", "") else {
                let years = (0..YEARS).filter_map(|back| within(today.year() - back));
                return Some(years.filter(|days| days.start <= today).collect());
            };
            within(year)?
        }
        Form::Ago => unit()?.around(unit()?.add(today, -count)?)?,
        Form::Named(unit, back) => unit.around(unit.add(today, -back)?)?,
        Form::Past => unit()?.add(today, -count)?..today.tomorrow().ok()?,
        Form::Weekday => {
            let ahead = i16::from(today.weekday().to_monday_zero_offset()) - number("weekday", WEEKDAY)?;
            Unit::Day.around(Unit::Day.add(today, -i64::from(ahead.rem_euclid(7) + 1))?)?
        }
    };
    Some(vec![only])
}

pub fn asks_when(query: &str) -> bool {
    static PATTERN: LazyLock<Regex> =
        LazyLock::new(|| compile("^ *when~|~how long~|~(?:what|which) (?:year|month|day|date)~|いつ|什么时候|何時"));
    PATTERN.is_match(query)
}

/// Whether `text` says when something happened or will.
pub fn tells_time(text: &str) -> bool {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
        let words = "yesterday|today|tomorrow|tonight|ago|recently|last|next|since|weekend|(?:week|month|year)s?";
        let months = MONTH.replace("may|", "");
        compile(&format!("~(?:{words}|{WEEKDAY}|{months}|YEAR)~|[0-9昨今先来去明上下][日天週周月年]"))
    });
    PATTERN.is_match(text)
}

#[cfg(test)]
mod tests {
    use jiff::Timestamp;
    use jiff::tz::{self, TimeZone};

    use super::*;

    /// As seen on Wednesday 12 June 2024 in Japan, where it is still Tuesday in UTC.
    fn latest(query: &str) -> Option<String> {
        let zone = TimeZone::fixed(tz::offset(9));
        let now = "2024-06-11T20:00:00Z".parse::<Timestamp>().unwrap().to_zoned_datetime(zone.clone());
        let day = |time| Timestamp::from_millisecond(time).unwrap().to_zoned_datetime(zone.clone()).date();
        find(query, &now).map(|period| format!("{} {}", day(period.spans[0].start), day(period.spans[0].end - 1)))
    }

    #[test]
    fn dates_are_read_as_people_write_them() {
        let cases = [
            (
                "on 8 May, 2023|May 8th 2023|the 8th of may 2023|2023-05-08|2023/5/8|2023年5月8日",
                "2023-05-08 2023-05-08",
            ),
            ("the week before May 8, 2023", "2023-05-08 2023-05-08"),
            ("what broke in May 2023?|2023-05|2023年5月の障害", "2023-05-01 2023-05-31"),
            ("last month|in May|先月の|上个月|a month ago|5月", "2024-05-01 2024-05-31"),
            ("in December|last Dec", "2023-12-01 2023-12-31"),
            ("in 2023|last year|去年|2023年", "2023-01-01 2023-12-31"),
            ("Last week|先週|上周的|one week ago", "2024-06-03 2024-06-09"),
            ("yesterday's|昨日|on Tuesday|June 11|on 11 June", "2024-06-11 2024-06-11"),
            ("two days ago|一昨日|2天前|last Monday", "2024-06-10 2024-06-10"),
            ("the past 7 days|in the last week|since June 5|since Wednesday", "2024-06-05 2024-06-12"),
            ("before 2023-05-08", "1900-01-01 2023-05-08"),
        ];
        for (queries, days) in cases {
            queries.split('|').for_each(|query| assert_eq!(latest(query).as_deref(), Some(days), "{query}"));
        }
    }

    #[test]
    fn other_numbers_and_words_are_no_dates() {
        for query in ["port 2022", "it may fail", "step 2 may fail", "2023-13-45", "in marching order", "last commit"] {
            assert_eq!(latest(query), None, "{query}");
        }
    }
}
