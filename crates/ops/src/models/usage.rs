//! What each model call used and cost.

use std::time::Duration;

use kioku_config::{Config, ModelFacts};
use kioku_protocol::glance::Glance;
use kioku_protocol::turn::Usage;
use kioku_protocol::{ParticipantId, Result};
use kioku_store::{Connection, Sql, Store, Transaction, params};

use crate::Seat;

/// How far back in a context the latest reply is looked for.
const RECENT_ITEMS: u32 = 128;

/// Why a model was called, as `kioku usage` names it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Purpose(pub &'static str);

impl Purpose {
    /// A step of an agent's turn.
    pub const TURN: Self = Self("turn");
    /// Finding out whether a model answers.
    pub const TEST: Self = Self("test");
}

pub struct Spent<'a> {
    pub purpose: Purpose,
    pub by: Option<&'a Seat>,
    /// `PROVIDER/MODEL`.
    pub model: &'a str,
    pub usage: kioku_llm::Usage,
    pub duration: Duration,
}

impl Spent<'_> {
    /// Records it by itself. A store that fails says nothing about the call.
    pub fn note(&self, store: &Store, config: &Config) {
        if let Err(error) = store.write(|transaction| self.record(transaction, config)) {
            tracing::warn!("a call's usage was not recorded: {error}");
        }
    }

    pub fn record(&self, transaction: &Transaction<'_>, config: &Config) -> Result<()> {
        let Self { by, model, usage, purpose: Purpose(purpose), .. } = self;
        let reported = usage.nanodollars.map(|nanodollars| nanodollars as f64 / 1e9);
        let cost = reported.or_else(|| priced(usage, config.models.get(*model)?));
        // The bound keeps the sums of a provider's absurd counts within an integer.
        let [input, cached, cache_write, output] = [usage.input, usage.cached, usage.cache_write, usage.output]
            .map(|count| count.map(|count| u32::try_from(count).unwrap_or(u32::MAX)));
        let (channel, agent) = by.map(|seat| (&seat.channel.id, &seat.participant.id)).unzip();
        let (at, duration) = (kioku_protocol::now(), self.duration.as_millis() as i64);
        transaction.run(
            "INSERT INTO usage (at, purpose, channel, agent, model, input, cached, cache_write, output, cost, duration_ms)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            params![at, purpose, channel, agent, model, input, cached, cache_write, output, cost, duration],
        )?;
        let Some(agent) = agent else { return Ok(()) };
        let sql = "INSERT INTO usage_totals VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?6 IS NULL) ON CONFLICT DO UPDATE SET
                   model = iif(?7, ?2, model), input = coalesce(input + ?3, input, ?3), cached = coalesce(cached + ?4, cached, ?4),
                   output = coalesce(output + ?5, output, ?5), cost = coalesce(cost + ?6, cost, ?6),
                   unpriced_calls = unpriced_calls + (?6 IS NULL)";
        transaction
            .run(sql, params![agent, model, input, cached, output, cost, self.purpose == Purpose::TURN])
            .map(drop)
    }
}

/// In dollars. Unknown unless both the counts and the prices are known.
fn priced(usage: &kioku_llm::Usage, prices: &ModelFacts) -> Option<f64> {
    let (cached, written, input_price) =
        (usage.cached.unwrap_or(0), usage.cache_write.unwrap_or(0), prices.input_price?);
    let parts = [
        (usage.input?.saturating_sub(cached).saturating_sub(written), input_price),
        (cached, prices.cached_price.unwrap_or(input_price)),
        (written, prices.cache_write_price.unwrap_or(input_price)),
        (usage.output?, prices.output_price?),
    ];
    Some(parts.iter().map(|(tokens, price)| *tokens as f64 * price).sum::<f64>() / 1e6)
}

/// The part of a glance that comes from the agent's calls.
pub fn so_far(db: &Connection, agent: &ParticipantId) -> Result<Glance> {
    // From the context itself, so that it goes back with a rewind or a restore.
    let sql =
        "SELECT coalesce(compaction ->> 'tokens', (item ->> '$.usage.input') + coalesce(item ->> '$.usage.output', 0))
               AS tokens FROM context
               WHERE id IN (SELECT id FROM context WHERE agent = ? ORDER BY id DESC LIMIT ?) AND tokens IS NOT NULL
               ORDER BY id DESC LIMIT 1";
    let context_used = db.first(sql, params![agent, RECENT_ITEMS], |row| row.get::<_, f64>(0))?;
    let sql = "SELECT model, input, cached, output, cost, unpriced_calls FROM usage_totals WHERE agent = ?";
    let totals = db.first(sql, [agent], |row| {
        let count = |column: usize| row.get::<_, Option<i64>>(column).map(|count| count.map(i64::unsigned_abs));
        Ok(Glance {
            model: row.get(0)?,
            usage: Usage { input: count(1)?, cached: count(2)?, output: count(3)? },
            cost: row.get(4)?,
            unpriced_calls: count(5)?.unwrap_or(0),
            ..Glance::default()
        })
    })?;
    Ok(Glance { context_used: context_used.map(|tokens| tokens as u64), ..totals.unwrap_or_default() })
}
