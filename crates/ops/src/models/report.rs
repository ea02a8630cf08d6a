//! Summing up the recorded calls.

use std::collections::BTreeMap;
use std::ops::Add;

use kioku_protocol::usage::{Group, Report, Sum, Unknown};
use kioku_protocol::{ChannelId, Result};
use kioku_store::{Connection, Sql, params};

const DAY_MS: i64 = 86_400_000;

const SQL: &str = "
    SELECT purpose, iif(u.channel IS NULL, '(none)', coalesce(c.name, '(deleted)')), u.model,
           date(at / 1000, 'unixepoch'), count(*), sum(input), sum(cached), sum(output), sum(cost),
           sum(input IS NULL), sum(cached IS NULL), sum(output IS NULL), sum(cost IS NULL)
    FROM usage u LEFT JOIN channels c ON c.id = u.channel
    WHERE at >= ?1 AND (?2 IS NULL OR u.channel = ?2) GROUP BY 1, 2, 3, 4";

pub fn report(db: &Connection, days: u32, channel: Option<&ChannelId>) -> Result<Report> {
    let since = (kioku_protocol::now() / DAY_MS + 1 - i64::from(days)) * DAY_MS;
    let cells = db.all(SQL, params![since, channel], |row| {
        let known = |column| row.get::<_, Option<i64>>(column).map(|count| count.map(i64::unsigned_abs));
        let count = |column| known(column).map(Option::unwrap_or_default);
        let unknown = Unknown { input: count(9)?, cached: count(10)?, output: count(11)?, cost: count(12)? };
        let sum = Sum {
            calls: count(4)?,
            input: known(5)?,
            cached: known(6)?,
            output: known(7)?,
            cost: row.get(8)?,
            unknown,
        };
        Ok(([row.get::<_, String>(0)?, row.get(1)?, row.get(2)?, row.get(3)?], sum))
    })?;
    let [by_purpose, by_channel, by_model, by_day] = std::array::from_fn(|key| {
        let mut groups = BTreeMap::<&str, Sum>::new();
        for (keys, sum) in &cells {
            add(groups.entry(&keys[key]).or_default(), sum);
        }
        groups.into_iter().map(|(name, sum)| Group { name: name.into(), sum }).collect()
    });
    let mut total = Sum::default();
    cells.iter().for_each(|(_, sum)| add(&mut total, sum));
    Ok(Report { total, by_purpose, by_channel, by_model, by_day })
}

fn add(sum: &mut Sum, more: &Sum) {
    fn known<T: Add<Output = T>>(one: Option<T>, other: Option<T>) -> Option<T> {
        one.into_iter().chain(other).reduce(T::add)
    }
    sum.calls += more.calls;
    sum.input = known(sum.input, more.input);
    sum.cached = known(sum.cached, more.cached);
    sum.output = known(sum.output, more.output);
    sum.cost = known(sum.cost, more.cost);
    sum.unknown.input += more.unknown.input;
    sum.unknown.cached += more.unknown.cached;
    sum.unknown.output += more.unknown.output;
    sum.unknown.cost += more.unknown.cost;
}
