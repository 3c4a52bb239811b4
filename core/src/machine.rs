//! A table-driven state machine, shared by the lifecycle, saving, the startup camera, residency and the session.
//!
//! A table has a [`Row`] for every (state, event) pair. [`Machine::fire`] is the only code that changes the state. The
//! machine performs no effects: it returns them, and its owner must perform those and no others.

/// What a table says about one (state, event) pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome<State, Effect: 'static, Refusal> {
    /// Move to this state and carry out these effects, in order.
    Go(State, &'static [Effect]),
    /// Change nothing, for this reason.
    Refuse(Refusal),
}

/// One transition: what happens when `event` is fired in `state`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Row<State, Event, Effect: 'static, Refusal> {
    /// The state that the machine is in before the event.
    pub state: State,
    /// The event that is fired.
    pub event: Event,
    /// The next state and its effects, or the refusal.
    pub outcome: Outcome<State, Effect, Refusal>,
}

/// A transition table and the current state.
#[derive(Clone, Copy, Debug)]
pub struct Machine<State: 'static, Event: 'static, Effect: 'static, Refusal: 'static> {
    table: &'static [Row<State, Event, Effect, Refusal>],
    state: State,
    /// The index of the first row of that state. Most events keep the state, so their search starts here.
    first_row: usize,
}

impl<State: Copy + Eq, Event: Copy + Eq, Effect, Refusal: Copy> Machine<State, Event, Effect, Refusal> {
    /// `table` must have a row for every (state, event) pair. Looking up a missing pair panics.
    pub fn new(table: &'static [Row<State, Event, Effect, Refusal>], initial: State) -> Self {
        let first_row = table.iter().position(|row| row.state == initial).unwrap_or_default();
        Self { table, state: initial, first_row }
    }

    /// The current state.
    pub fn state(&self) -> State {
        self.state
    }

    /// Whether [`fire`](Self::fire) would accept the event. The editor uses this to enable menu items.
    pub fn allows(&self, event: Event) -> Result<(), Refusal> {
        self.look_up(event).map(|_| ())
    }

    /// Moves to the next state and returns the effects to perform, in order. A refusal leaves the state unchanged.
    pub fn fire(&mut self, event: Event) -> Result<&'static [Effect], Refusal> {
        let (next, effects) = self.look_up(event)?;
        if next != self.state {
            *self = Self::new(self.table, next);
        }
        Ok(effects)
    }

    fn look_up(&self, event: Event) -> Result<(State, &'static [Effect]), Refusal> {
        let row = self.table[self.first_row..].iter().find(|row| row.state == self.state && row.event == event);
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
