//! Backtracking, which drops the values that a constraint rules out and branches where failures have been most.

use super::MAX_VARIABLES;
use super::formula::{Formula, positions};

pub struct OutOfSteps;

struct Constraint<'a> {
    formula: &'a Formula,
    variables: Vec<usize>,
}

pub struct Search {
    pub steps: u64,
    max_steps: u64,
    /// How often each variable has been in a constraint that failed, from 1.
    blame: [u64; MAX_VARIABLES],
}

impl Search {
    pub fn new(max_steps: u64) -> Self {
        Self { steps: 0, max_steps, blame: [1; MAX_VARIABLES] }
    }

    /// Narrower domains within which all of `formulas` hold.
    pub fn solve<'a>(
        &mut self,
        formulas: impl Iterator<Item = &'a Formula>,
        domains: Vec<u32>,
    ) -> Result<Option<Vec<u32>>, OutOfSteps> {
        if domains.contains(&0) {
            return Ok(None);
        }
        let constraint = |formula: &'a Formula| {
            let named = formula.variables();
            Constraint { formula, variables: (0..domains.len()).filter(|at| (named >> at) & 1 == 1).collect() }
        };
        let constraints: Vec<_> = formulas.map(constraint).collect();
        self.descend(constraints.iter().collect(), domains, u128::MAX)
    }

    fn descend(
        &mut self,
        mut open: Vec<&Constraint<'_>>,
        mut domains: Vec<u32>,
        mut changed: u128,
    ) -> Result<Option<Vec<u32>>, OutOfSteps> {
        while changed != 0 {
            let before = std::mem::take(&mut changed);
            for constraint in std::mem::take(&mut open) {
                let variables = &constraint.variables;
                let is_touched = variables.is_empty() || variables.iter().any(|at| (before >> at) & 1 == 1);
                match if is_touched { self.narrow(constraint, &mut domains, &mut changed)? } else { None } {
                    Some(true) => {}
                    Some(false) => {
                        variables.iter().for_each(|at| self.blame[*at] += 1);
                        return Ok(None);
                    }
                    None => open.push(constraint),
                }
            }
        }
        let undecided = open.iter().flat_map(|it| &it.variables).copied().filter(|at| domains[*at].count_ones() > 1);
        let Some(variable) = undecided.min_by_key(|at| (u64::from(domains[*at].count_ones()) << 32) / self.blame[*at])
        else {
            return Ok(Some(domains));
        };
        for value in positions(domains[variable]) {
            let mut tried = domains.clone();
            tried[variable] = 1 << value;
            if let Some(solution) = self.descend(open.clone(), tried, 1 << variable)? {
                return Ok(Some(solution));
            }
        }
        Ok(None)
    }

    /// The constraint's truth, if it is settled.
    fn narrow(
        &mut self,
        Constraint { formula, variables }: &Constraint<'_>,
        domains: &mut [u32],
        changed: &mut u128,
    ) -> Result<Option<bool>, OutOfSteps> {
        if let Some(truth) = self.truth(formula, domains)? {
            return Ok(Some(truth));
        }
        for &variable in variables {
            let (whole, mut kept) = (domains[variable], 0);
            if whole.count_ones() == 1 {
                continue;
            }
            for value in positions(whole) {
                domains[variable] = 1 << value;
                kept |= u32::from(self.truth(formula, domains)? != Some(false)) << value;
            }
            domains[variable] = kept;
            if kept == 0 {
                return Ok(Some(false));
            }
            *changed |= u128::from(kept != whole) << variable;
        }
        Ok(None)
    }

    fn truth(&mut self, formula: &Formula, domains: &[u32]) -> Result<Option<bool>, OutOfSteps> {
        if self.steps >= self.max_steps {
            return Err(OutOfSteps);
        }
        Ok(formula.truth(domains, &mut self.steps))
    }
}
