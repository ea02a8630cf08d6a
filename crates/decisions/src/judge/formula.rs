//! Expressions as tests on domains. A domain is a set of positions in a variable's list of values, one bit each.

use std::collections::BTreeMap;

use super::{Constant, Expression, Term};

const MAX_DEPTH: usize = 32;
const MAX_NODES: usize = 16_384;

pub enum Fault {
    /// With a hint.
    Invalid(String, &'static str),
    TooLarge(String),
}

#[derive(Clone)]
pub enum Formula {
    Fixed(bool),
    Within(usize, u32),
    /// For each value of the first variable, the values of the second that go with it.
    Related(usize, usize, Vec<u32>),
    Not(Box<Formula>),
    All(Vec<Formula>),
    Any(Vec<Formula>),
}

pub fn positions(domain: u32) -> impl Iterator<Item = usize> {
    let rests = std::iter::successors(Some(domain), |rest| Some(rest & rest.wrapping_sub(1)));
    rests.take_while(|rest| *rest != 0).map(|rest| rest.trailing_zeros() as usize)
}

impl Formula {
    /// Its value for every choice from `domains`, if that is plain to see. It always is once each has one value.
    pub fn truth(&self, domains: &[u32], steps: &mut u64) -> Option<bool> {
        *steps += 1;
        let within = |domain: u32, allowed: u32| match domain & allowed {
            0 => Some(false),
            left => (left == domain).then_some(true),
        };
        match self {
            Self::Fixed(value) => Some(*value),
            Self::Within(variable, allowed) => within(domains[*variable], *allowed),
            Self::Related(one, other, rows) => {
                let mut truths = positions(domains[*one]).map(|value| within(domains[*other], rows[value]));
                let first = truths.next()??;
                truths.all(|truth| truth == Some(first)).then_some(first)
            }
            Self::Not(inner) => inner.truth(domains, steps).map(|truth| !truth),
            Self::All(parts) | Self::Any(parts) => {
                let decisive = matches!(self, Self::Any(_));
                let mut otherwise = Some(!decisive);
                for part in parts {
                    match part.truth(domains, steps) {
                        Some(truth) if truth == decisive => return Some(decisive),
                        Some(_) => {}
                        None => otherwise = None,
                    }
                }
                otherwise
            }
        }
    }

    /// One bit for each.
    pub fn variables(&self) -> u128 {
        match self {
            Self::Fixed(_) => 0,
            Self::Within(variable, _) => 1 << variable,
            Self::Related(one, other, _) => (1 << one) | (1 << other),
            Self::Not(inner) => inner.variables(),
            Self::All(parts) | Self::Any(parts) => parts.iter().fold(0, |all, part| all | part.variables()),
        }
    }
}

pub struct Compiler<'a> {
    variables: &'a BTreeMap<String, Vec<Constant>>,
    nodes: usize,
}

impl<'a> Compiler<'a> {
    pub fn new(variables: &'a BTreeMap<String, Vec<Constant>>) -> Self {
        Self { variables, nodes: 0 }
    }

    pub fn compile(&mut self, expression: &'a Expression, depth: usize) -> Result<Formula, Fault> {
        self.nodes += 1;
        if depth >= MAX_DEPTH || self.nodes > MAX_NODES {
            return Err(Fault::TooLarge(format!("{MAX_NODES} operators, nested {MAX_DEPTH} deep")));
        }
        let mut inner = |part| self.compile(part, depth + 1);
        Ok(match expression {
            Expression::And(parts) => Formula::All(parts.iter().map(inner).collect::<Result<_, _>>()?),
            Expression::Or(parts) => Formula::Any(parts.iter().map(inner).collect::<Result<_, _>>()?),
            Expression::Not(part) => Formula::Not(inner(part)?.into()),
            Expression::Implies(given, then) => Formula::Any(vec![Formula::Not(inner(given)?.into()), inner(then)?]),
            Expression::Eq(left, right) => self.compare(left, right, |left, right| left == right)?,
            Expression::Ne(left, right) => self.compare(left, right, |left, right| left != right)?,
            Expression::Lt(left, right) => {
                let mut values = self.side(left)?.1.iter().chain(self.side(right)?.1);
                if !values.all(|value| matches!(value, Constant::Integer(_))) {
                    return Err(Fault::Invalid("`lt` compares only integers".into(), "Number the values in order."));
                }
                let is_less = |left: &Constant, right: &Constant| matches!((left, right), (Constant::Integer(left), Constant::Integer(right)) if left < right);
                self.compare(left, right, is_less)?
            }
        })
    }

    fn compare(
        &self,
        left: &'a Term,
        right: &'a Term,
        holds: fn(&Constant, &Constant) -> bool,
    ) -> Result<Formula, Fault> {
        let ((one, lefts), (other, rights)) = (self.side(left)?, self.side(right)?);
        let row = |left| select(rights, |right| holds(left, right));
        Ok(match (one, other) {
            (None, None) => Formula::Fixed(holds(&lefts[0], &rights[0])),
            (None, Some(other)) => Formula::Within(other, row(&lefts[0])),
            (Some(one), None) => Formula::Within(one, select(lefts, |left| holds(left, &rights[0]))),
            (Some(one), Some(other)) if one == other => Formula::Within(one, select(lefts, |it| holds(it, it))),
            (Some(one), Some(other)) => Formula::Related(one, other, lefts.iter().map(row).collect()),
        })
    }

    /// The variable's number, if it is one, and the term's possible values.
    fn side(&self, term: &'a Term) -> Result<(Option<usize>, &'a [Constant]), Fault> {
        match term {
            Term::Constant(value) => Ok((None, std::slice::from_ref(value))),
            Term::Variable { var } => match self.variables.iter().enumerate().find(|(_, (name, _))| *name == var) {
                Some((number, (_, values))) => Ok((Some(number), values)),
                None => Err(Fault::Invalid(format!("{var:?} is not a variable"), "Declare it with its values.")),
            },
        }
    }
}

fn select(values: &[Constant], is_wanted: impl Fn(&Constant) -> bool) -> u32 {
    values.iter().enumerate().filter(|(_, value)| is_wanted(value)).map(|(at, _)| 1 << at).sum()
}
