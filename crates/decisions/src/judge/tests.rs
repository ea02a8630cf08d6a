use fastrand::Rng;
use serde_json::{Value, json};

use super::*;

fn judge(problem: Value) -> Result<Judgement> {
    serde_json::from_value::<Problem>(problem).unwrap().judge()
}

fn holds(expression: &Expression, values: &Assignment) -> bool {
    let value = |term: &Term| match term {
        Term::Variable { var } => values[var].clone(),
        Term::Constant(constant) => constant.clone(),
    };
    match expression {
        Expression::Eq(left, right) => value(left) == value(right),
        Expression::Ne(left, right) => value(left) != value(right),
        Expression::Lt(left, right) => json!(value(left)).as_i64() < json!(value(right)).as_i64(),
        Expression::And(parts) => parts.iter().all(|part| holds(part, values)),
        Expression::Or(parts) => parts.iter().any(|part| holds(part, values)),
        Expression::Not(part) => !holds(part, values),
        Expression::Implies(given, then) => !holds(given, values) || holds(then, values),
    }
}

fn any_expression(random: &mut Rng, variables: usize, depth: u32) -> Expression {
    let mut term = || match random.u8(..3) {
        0 => Term::Constant(Constant::Integer(random.i64(-1..4))),
        _ => Term::Variable { var: random.usize(..variables).to_string() },
    };
    let (left, right) = (term(), term());
    let (kind, width) = (random.u8(..if depth == 0 { 3 } else { 7 }), random.u8(..4));
    let mut part = || any_expression(random, variables, depth - 1);
    match kind {
        0 => Expression::Eq(left, right),
        1 => Expression::Ne(left, right),
        2 => Expression::Lt(left, right),
        3 => Expression::And((0..width).map(|_| part()).collect()),
        4 => Expression::Or((0..width).map(|_| part()).collect()),
        5 => Expression::Not(part().into()),
        _ => Expression::Implies(part().into(), part().into()),
    }
}

#[test]
fn it_agrees_with_brute_force_on_ten_thousand_problems() {
    let mut seen = BTreeMap::<String, u32>::new();
    for seed in 0..10_000 {
        let random = &mut Rng::with_seed(seed);
        let count = random.usize(1..6);
        let mut domain = || (0..random.u8(1..5)).map(|_| Constant::Integer(random.i64(-1..4))).collect::<Vec<_>>();
        let variables: BTreeMap<_, _> = (0..count).map(|name| (name.to_string(), domain())).collect();
        let constraints = (0..random.u8(..4)).map(|_| any_expression(random, count, 3)).collect();
        let problem = Problem { variables, constraints, claim: any_expression(random, count, 3), max_steps: None };

        let mut models = vec![Assignment::new()];
        for (name, values) in &problem.variables {
            let with = |model: &Assignment, value: &Constant| {
                model.clone().into_iter().chain([(name.clone(), value.clone())]).collect()
            };
            models = models.iter().flat_map(|model| values.iter().map(move |value| with(model, value))).collect();
        }
        models.retain(|model| problem.constraints.iter().all(|constraint| holds(constraint, model)));
        let (true_in, false_in): (Vec<_>, Vec<_>) = models.into_iter().partition(|it| holds(&problem.claim, it));
        let expected = match (true_in.is_empty(), false_in.is_empty()) {
            (false, true) => Verdict::Entailed,
            (true, false) => Verdict::Refuted,
            (false, false) => Verdict::Undetermined,
            (true, true) => Verdict::Inconsistent,
        };

        let found = problem.judge().unwrap();
        assert_eq!(found.verdict, expected, "seed {seed}");
        for (example, models) in [(found.witness, true_in), (found.counterexample, false_in)] {
            assert!(example.map_or(models.is_empty(), |example| models.contains(&example)), "seed {seed}");
        }
        *seen.entry(format!("{expected:?}")).or_default() += 1;
    }
    assert!(seen.len() == 4 && seen.values().all(|count| *count > 500), "{seen:?}");
}

/// `pigeons` variables that all differ, with one value too few.
fn pigeonhole(pigeons: usize) -> Value {
    let var = |number: usize| json!({"var": number.to_string()});
    let variables: BTreeMap<_, _> = (0..pigeons).map(|it| (it.to_string(), Vec::from_iter(1..pigeons))).collect();
    let pairs = (0..pigeons).flat_map(|one| (0..one).map(move |other| json!({"ne": [var(one), var(other)]})));
    json!({"variables": variables, "constraints": Vec::from_iter(pairs), "claim": {"and": []}, "max_steps": 200_000})
}

#[test]
fn a_hard_problem_stops_at_the_step_limit_and_always_at_the_same_step() {
    assert_eq!(judge(pigeonhole(5)).unwrap().verdict, Verdict::Inconsistent);
    let stopped = judge(pigeonhole(20)).unwrap();
    assert_eq!((stopped.verdict, stopped.limit.as_deref()), (Verdict::ResourceLimit, Some("200000 steps")));
    assert_eq!(judge(pigeonhole(20)).unwrap(), stopped);
}

#[test]
fn a_problem_at_the_bounds_is_solved_and_one_past_them_is_not_begun() {
    let var = |number: usize| json!({"var": format!("v{number}")});
    let problem = |count: usize, values: usize, constraints: usize| {
        let variables: BTreeMap<_, _> = (0..count).map(|it| (format!("v{it}"), Vec::from_iter(0..values))).collect();
        let link = |at: usize| json!({if at < 31 { "lt" } else { "ne" }: [var(at % 127), var(at % 127 + 1)]});
        let constraints: Vec<_> = (0..constraints).map(link).collect();
        judge(json!({"variables": variables, "constraints": constraints, "claim": {"eq": [var(31), 31]}})).unwrap()
    };
    assert_eq!(problem(128, 32, 256).verdict, Verdict::Entailed);
    for past in [problem(129, 32, 256), problem(128, 33, 256), problem(128, 32, 257)] {
        assert_eq!((past.verdict, past.steps), (Verdict::ResourceLimit, 0));
    }
}

#[test]
fn a_senseless_problem_is_an_error() {
    let message = |claim| judge(json!({"variables": {"x": ["a", true]}, "claim": claim})).unwrap_err().message;
    assert_eq!(message(json!({"eq": [{"var": "y"}, 1]})), "\"y\" is not a variable");
    assert_eq!(message(json!({"lt": [{"var": "x"}, 1]})), "`lt` compares only integers");
}
