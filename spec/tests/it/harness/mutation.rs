//! Changing a table one row at a time, to show that the trials depend on every row.

use std::fmt::Debug;

use jarvig_core::internal::machine::{Machine, Outcome, Row};

use super::{Trial, assert_conforms};

/// A state, event, effect or refusal.
pub trait Symbol: Copy + Eq + Debug + 'static {}
impl<T: Copy + Eq + Debug + 'static> Symbol for T {}

pub type Table<S, E, F, R> = &'static [Row<S, E, F, R>];

/// `table`, with the outcome of each row that `change` picks replaced.
pub fn rewritten<S: Symbol, E: Symbol, F: Symbol, R: Symbol>(
    table: Table<S, E, F, R>,
    change: impl Fn(&Row<S, E, F, R>) -> Option<Outcome<S, F, R>>,
) -> Table<S, E, F, R> {
    assert!(table.iter().any(|row| change(row).is_some_and(|outcome| outcome != row.outcome)), "nothing was changed");
    table.iter().map(|row| Row { outcome: change(row).unwrap_or(row.outcome), ..*row }).collect::<Vec<_>>().leak()
}

/// `table`, with `effect` struck out wherever it stands.
pub fn without_effect<S: Symbol, E: Symbol, F: Symbol, R: Symbol>(
    table: Table<S, E, F, R>,
    effect: F,
) -> Table<S, E, F, R> {
    rewritten(table, |row| match row.outcome {
        Outcome::Go(next, effects) => Some(Outcome::Go(next, keeping(effects, |_, other| other != effect))),
        Outcome::Refuse(_) => None,
    })
}

fn keeping<F: Symbol>(effects: &[F], keep: impl Fn(usize, F) -> bool) -> &'static [F] {
    (0..effects.len()).filter(|&at| keep(at, effects[at])).map(|at| effects[at]).collect::<Vec<_>>().leak()
}

/// Wrong outcomes for a row. One that goes is made to refuse, to end in another state, and to lose each effect in
/// turn. One that refuses is made to accept, and to give each other reason.
fn mutants<S: Symbol, E: Symbol, F: Symbol, R: Symbol>(
    table: Table<S, E, F, R>,
    row: &Row<S, E, F, R>,
) -> Vec<Outcome<S, F, R>> {
    let mut refusals = distinct(table.iter().map(|row| row.outcome).filter(|it| matches!(it, Outcome::Refuse(_))));
    let Outcome::Go(next, effects) = row.outcome else {
        refusals.retain(|&refusal| refusal != row.outcome);
        return refusals.into_iter().chain([Outcome::Go(row.state, &[][..])]).collect();
    };
    let elsewhere = [row.state].into_iter().chain(table.iter().map(|row| row.state)).find(|&state| state != next);
    let misdirected = elsewhere.map(|state| Outcome::Go(state, effects));
    let forgetful = (0..effects.len()).map(|lost| Outcome::Go(next, keeping(effects, |at, _| at != lost)));
    refusals.into_iter().take(1).chain(misdirected).chain(forgetful).collect()
}

/// Accounts for every row of `table`.
///
/// `unreachable` picks out the rows that no call can reach, and says what each must refuse with. The trials must pass
/// with those rows taken out, which shows that they are indeed not reached; so they are fired on a bare machine
/// instead. Every other row is made wrong in each of its [`mutants`] ways, and some trial must then fail;
/// `harmless` lists the few mutants that behave just as the real row does.
#[track_caller]
pub fn assert_every_row_matters<S: Symbol, E: Symbol, F: Symbol, R: Symbol>(
    table: Table<S, E, F, R>,
    unreachable: impl Fn(S, E) -> Option<R>,
    harmless: &[Row<S, E, F, R>],
    trials: Vec<Trial<Table<S, E, F, R>>>,
) -> Census {
    assert_every_pair_is_written_once(table);
    let (reached, unreached): (Vec<_>, Vec<_>) =
        table.iter().partition(|row| unreachable(row.state, row.event).is_none());
    for &Row { state, event, .. } in &unreached {
        let mut machine = Machine::new(table, state);
        assert_eq!((machine.fire(event).err(), machine.state()), (unreachable(state, event), state), "on {event:?}");
    }
    // The core panics if it looks up a row that is not there.
    let reached: Table<S, E, F, R> = reached.leak();
    assert_conforms(&trials, reached);

    let mut trials = scattered(trials);
    let mut census = Census { reached: reached.len(), unreachable: unreached.len(), mutants: 0 };
    let mut survivors = Vec::new();
    for row in reached {
        for outcome in mutants(table, row).into_iter().filter(|&outcome| !harmless.contains(&Row { outcome, ..*row })) {
            let mutant = rewritten(table, |other| (other == row).then_some(outcome));
            match trials.iter().position(|trial| trial(mutant).is_err()) {
                // The trial that caught one mutant is likely to catch the next.
                Some(killer) => trials[..=killer].rotate_right(1),
                None => survivors.push(format!("{:?}, {:?} => {outcome:?}", row.state, row.event)),
            }
            census.mutants += 1;
        }
    }
    assert!(survivors.is_empty(), "no trial notices these wrong rows:\n{}", survivors.join("\n"));
    census
}

/// How a table's rows were checked. Tests pin it, so that a row cannot slip among the unreachable ones unnoticed.
#[derive(Debug, PartialEq)]
pub struct Census {
    pub reached: usize,
    pub unreachable: usize,
    pub mutants: usize,
}

fn assert_every_pair_is_written_once<S: Symbol, E: Symbol, F: Symbol, R: Symbol>(table: Table<S, E, F, R>) {
    for state in distinct(table.iter().map(|row| row.state)) {
        for event in distinct(table.iter().map(|row| row.event)) {
            let rows = table.iter().filter(|row| (row.state, row.event) == (state, event));
            assert_eq!(rows.count(), 1, "rows for {state:?}, {event:?}");
        }
    }
}

/// Each value once, in the order that they first come.
pub fn distinct<T: PartialEq>(values: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut seen = Vec::new();
    for value in values {
        if !seen.contains(&value) {
            seen.push(value);
        }
    }
    seen
}

/// Neighbouring trials are alike, so a mutant dies sooner if they are taken far apart.
fn scattered<T>(trials: Vec<T>) -> Vec<T> {
    let mut numbered: Vec<_> = (0_u32..).zip(trials).collect();
    numbered.sort_by_key(|(number, _)| number.reverse_bits());
    numbered.into_iter().map(|(_, trial)| trial).collect()
}
