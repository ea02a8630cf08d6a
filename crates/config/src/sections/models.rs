//! `[models."PROVIDER/MODEL"]`.

use serde::{Deserialize, Serialize};

use super::values;

/// What the user knows of one model. Prices are US dollars for a million tokens.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ModelFacts {
    /// In place of the provider's.
    #[serde(deserialize_with = "values::at_least::<1, _, _>")]
    pub context_window: Option<u64>,
    #[serde(deserialize_with = "values::price")]
    pub input_price: Option<f64>,
    #[serde(deserialize_with = "values::price")]
    pub output_price: Option<f64>,
    /// Without it, `input_price`.
    #[serde(deserialize_with = "values::price")]
    pub cached_price: Option<f64>,
    /// Without it, `input_price`.
    #[serde(deserialize_with = "values::price")]
    pub cache_write_price: Option<f64>,
}
