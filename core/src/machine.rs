//! The interpreter that all four transition tables share.
//!
//! A table writes out every (state, event) pair. [`Machine::fire`] is the only code that writes a state, and the
//! effects it returns are the only ones that its owner may carry out.

/// What a table says about one (state, event) pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome<State, Effect: 'static, Refusal> {
    /// Move to this state and carry out these effects, in order.
    Go(State, &'static [Effect]),
    /// Change nothing, for this reason.
    Refuse(Refusal),
}

/// One line of a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Row<State, Event, Effect: 'static, Refusal> {
    pub state: State,
    pub event: Event,
    pub outcome: Outcome<State, Effect, Refusal>,
}

/// A table and the state it is in.
#[derive(Clone, Copy, Debug)]
pub struct Machine<State: 'static, Event: 'static, Effect: 'static, Refusal: 'static> {
    table: &'static [Row<State, Event, Effect, Refusal>],
    state: State,
}

impl<State: Copy + Eq, Event: Copy + Eq, Effect, Refusal: Copy> Machine<State, Event, Effect, Refusal> {
    pub fn new(table: &'static [Row<State, Event, Effect, Refusal>], initial: State) -> Self {
        Self { table, state: initial }
    }

    pub fn state(&self) -> State {
        self.state
    }

    /// Whether [`fire`](Self::fire) would accept the event. Menus are enabled by this.
    pub fn allows(&self, event: Event) -> Result<(), Refusal> {
        self.look_up(event).map(|_| ())
    }

    pub fn fire(&mut self, event: Event) -> Result<&'static [Effect], Refusal> {
        let (next, effects) = self.look_up(event)?;
        self.state = next;
        Ok(effects)
    }

    fn look_up(&self, event: Event) -> Result<(State, &'static [Effect]), Refusal> {
        let row = self.table.iter().find(|row| row.state == self.state && row.event == event);
        match row.expect("a table has a row for every state and event").outcome {
            Outcome::Go(next, effects) => Ok((next, effects)),
            Outcome::Refuse(refusal) => Err(refusal),
        }
    }
}

/// Writes a table one row to a line: `State, Event => Go(Next, &[Effect]);`.
macro_rules! table {
    ($($state:expr, $event:expr => $outcome:expr;)*) => {{
        use $crate::machine::Outcome::{Go, Refuse};
        &[$($crate::machine::Row { state: $state, event: $event, outcome: $outcome }),*]
    }};
}
pub(crate) use table;
