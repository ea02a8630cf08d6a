//! The finite judge: whether a claim follows from constraints over finite domains. The same problem always gets the
//! same answer, in the same number of steps.

mod formula;
mod search;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use kioku_protocol::{Code, Error, Result};
use serde::{Deserialize, Serialize};

use self::formula::{Compiler, Fault, Formula};
use self::search::{OutOfSteps, Search};

pub const MAX_VARIABLES: usize = 128;
pub const MAX_VALUES: usize = 32;
pub const MAX_CONSTRAINTS: usize = 256;
pub const DEFAULT_STEPS: u64 = 10_000_000;
pub const MAX_STEPS: u64 = 100_000_000;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Problem {
    /// Each variable's possible values.
    pub variables: BTreeMap<String, Vec<Constant>>,
    #[serde(default)]
    pub constraints: Vec<Expression>,
    pub claim: Expression,
    /// A step is one look at a comparison or a connective.
    pub max_steps: Option<u64>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged, expecting = "a value is a string, an integer or a boolean")]
pub enum Constant {
    Boolean(bool),
    Integer(i64),
    Text(String),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "a term is {\"var\": NAME}, a string, an integer or a boolean")]
pub enum Term {
    Variable { var: String },
    Constant(Constant),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Expression {
    Eq(Term, Term),
    Ne(Term, Term),
    /// Of integers only.
    Lt(Term, Term),
    And(Vec<Expression>),
    Or(Vec<Expression>),
    Not(Box<Expression>),
    Implies(Box<Expression>, Box<Expression>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// The claim holds wherever the constraints do.
    Entailed,
    /// It holds nowhere that they do.
    Refuted,
    Undetermined,
    /// The constraints cannot all hold.
    Inconsistent,
    ResourceLimit,
}

pub type Assignment = BTreeMap<String, Constant>;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Judgement {
    pub verdict: Verdict,
    /// Satisfies the constraints and the claim.
    pub witness: Option<Assignment>,
    /// Satisfies the constraints and not the claim.
    pub counterexample: Option<Assignment>,
    pub steps: u64,
    /// The bound that was reached.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub limit: Option<String>,
}

impl Problem {
    /// Fails only for a problem that makes no sense.
    pub fn judge(&self) -> Result<Judgement> {
        let (constraints, claim) = match self.compile() {
            Ok(compiled) => compiled,
            Err(Fault::Invalid(message, hint)) => return Err(Error::new(Code::InvalidArgument, message).hint(hint)),
            Err(Fault::TooLarge(limit)) => {
                let (verdict, limit) = (Verdict::ResourceLimit, Some(limit));
                return Ok(Judgement { verdict, witness: None, counterexample: None, steps: 0, limit });
            }
        };
        let max_steps = self.max_steps.unwrap_or(DEFAULT_STEPS).min(MAX_STEPS);
        let mut search = Search::new(max_steps);
        let domains: Vec<u32> = self.variables.values().map(|values| ((1_u64 << values.len()) - 1) as u32).collect();
        let [holds, fails] = [claim.clone(), Formula::Not(claim.into())].map(|goal| {
            let found = search.solve(constraints.iter().chain([&goal]), domains.clone())?;
            Ok(found.map(|domains| self.assignment(&domains)))
        });
        let verdict = match (&holds, &fails) {
            (Err(OutOfSteps), _) | (_, Err(OutOfSteps)) => Verdict::ResourceLimit,
            (Ok(Some(_)), Ok(None)) => Verdict::Entailed,
            (Ok(None), Ok(Some(_))) => Verdict::Refuted,
            (Ok(Some(_)), Ok(Some(_))) => Verdict::Undetermined,
            (Ok(None), Ok(None)) => Verdict::Inconsistent,
        };
        Ok(Judgement {
            verdict,
            witness: holds.ok().flatten(),
            counterexample: fails.ok().flatten(),
            steps: search.steps,
            limit: (verdict == Verdict::ResourceLimit).then(|| format!("{max_steps} steps")),
        })
    }

    fn compile(&self) -> Result<(Vec<Formula>, Formula), Fault> {
        let widest = self.variables.values().map(Vec::len).max().unwrap_or(0);
        let bounds = [
            (self.variables.len(), MAX_VARIABLES, "variables"),
            (widest, MAX_VALUES, "values for a variable"),
            (self.constraints.len(), MAX_CONSTRAINTS, "constraints"),
        ];
        if let Some((_, most, what)) = bounds.iter().find(|(count, most, _)| count > most) {
            return Err(Fault::TooLarge(format!("{most} {what}")));
        }
        let mut compiler = Compiler::new(&self.variables);
        let constraints = self.constraints.iter().map(|it| compiler.compile(it, 0)).collect::<Result<_, _>>()?;
        Ok((constraints, compiler.compile(&self.claim, 0)?))
    }

    /// Any choice from `domains` is a solution, so this takes the first of each.
    fn assignment(&self, domains: &[u32]) -> Assignment {
        let chosen = self.variables.iter().zip(domains);
        chosen.map(|((name, values), left)| (name.clone(), values[left.trailing_zeros() as usize].clone())).collect()
    }
}
