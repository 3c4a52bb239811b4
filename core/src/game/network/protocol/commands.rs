//! A client's input. A command is its input for one step, and each packet repeats all that have not yet arrived.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::format::binary::Malformed;
use crate::game::network::transport::LATEST_BYTES;
use crate::world::input::{ActionValue, Input};

/// Far more than any device gives.
const LARGEST_VALUE: f32 = 1e6;
/// The room for names and values in a packet.
const ROOM: usize = LATEST_BYTES - 32;
/// The most that an action's index and value take.
const ACTION_BYTES: usize = 10;
/// The most that a length takes.
const LENGTH_BYTES: usize = 2;

#[derive(Serialize, Deserialize)]
pub struct Commands<'a> {
    pub epoch: u32,
    /// The number of the first command here.
    pub first: u64,
    #[serde(borrow)]
    names: Vec<&'a str>,
    /// Each action that differs from the command before, by its index in `names`. Before the first, all are at rest.
    commands: Vec<Vec<(u8, Value)>>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
enum Value {
    AtRest,
    Down,
    Axis(f32),
    Vector([f32; 2]),
}

impl Value {
    /// With its action's index.
    fn bytes(self) -> usize {
        match self {
            Self::AtRest | Self::Down => 2,
            Self::Axis(_) => 6,
            Self::Vector(_) => ACTION_BYTES,
        }
    }
}

impl From<ActionValue> for Value {
    fn from(value: ActionValue) -> Self {
        match value {
            ActionValue::Button(_) => Self::Down,
            ActionValue::Axis(value) => Self::Axis(value as f32),
            ActionValue::Vector(value) => Self::Vector(value.as_vec2().into()),
        }
    }
}

impl From<Value> for ActionValue {
    fn from(value: Value) -> Self {
        let bounded = |number: f32| number.clamp(-LARGEST_VALUE, LARGEST_VALUE);
        match value {
            Value::AtRest => Self::Button(false),
            Value::Down => Self::Button(true),
            Value::Axis(value) => Self::Axis(bounded(value).into()),
            Value::Vector(value) => Self::Vector(Vec2::from(value.map(bounded)).as_dvec2()),
        }
    }
}

/// The input as the server will have it: in single precision, and with no more actions than fit in one packet.
pub fn fit_to_send(input: &Input) -> Input {
    let mut room = ROOM - LENGTH_BYTES;
    let mut fitted = Input::default();
    for (name, value) in input.iter() {
        if let Some(left) = room.checked_sub(name.len() + LENGTH_BYTES + ACTION_BYTES) {
            room = left;
            fitted.set(name, Value::from(value));
        }
    }
    fitted
}

impl<'a> Commands<'a> {
    /// As many of these as fit in a packet, from the first. Each has been through [`fit_to_send`].
    pub fn new(epoch: u32, first: u64, inputs: impl Iterator<Item = &'a Input>) -> Self {
        let mut packet = Self { epoch, first, names: Vec::new(), commands: Vec::new() };
        let mut room = ROOM;
        let mut previous: Vec<(&str, ActionValue)> = Vec::new();
        for input in inputs {
            let actions: Vec<(&str, ActionValue)> = input.iter().collect();
            let released =
                previous.iter().filter(|(name, _)| !input.held(name)).map(|&(name, _)| (name, Value::AtRest));
            let set = actions.iter().filter(|it| !previous.contains(it)).map(|&(name, value)| (name, value.into()));
            let changes: Vec<(&str, Value)> = released.chain(set).collect();
            let name_bytes = |name| if packet.names.contains(&name) { 0 } else { str::len(name) + LENGTH_BYTES };
            let bytes: usize = changes.iter().map(|&(name, value)| name_bytes(name) + value.bytes()).sum();
            let Some(left) = room.checked_sub(LENGTH_BYTES + bytes) else { break };
            room = left;
            let command = changes.into_iter().map(|(name, value)| (packet.index_of(name), value)).collect();
            packet.commands.push(command);
            previous = actions;
        }
        packet
    }

    fn index_of(&mut self, name: &'a str) -> u8 {
        const _: () = assert!(ROOM / (LENGTH_BYTES + 3) <= 1 << u8::BITS, "too many names can fit");
        let index = self.names.iter().position(|&known| known == name).unwrap_or(self.names.len());
        if index == self.names.len() {
            self.names.push(name);
        }
        index as u8
    }

    /// The commands that follow the one of this number. It fails if the packet begins after the next.
    pub fn after(&self, received: u64) -> Result<Vec<Input>, Malformed> {
        let known = (received + 1).checked_sub(self.first).ok_or(Malformed)?;
        let mut values = vec![Value::AtRest; self.names.len()];
        let mut inputs = Vec::new();
        for (command, index) in self.commands.iter().take(Self::MOST).zip(0..) {
            for &(action, value) in command {
                *values.get_mut(usize::from(action)).ok_or(Malformed)? = value;
            }
            if index >= known {
                let actions = self.names.iter().zip(&values).filter(|(_, value)| !matches!(value, Value::AtRest));
                inputs.push(actions.fold(Input::default(), |input, (&name, &value)| input.with(name, value)));
            }
        }
        Ok(inputs)
    }

    /// The most commands that a client has on their way: a second's worth. It then waits.
    pub const MOST: usize = 60;
}

#[cfg(test)]
mod tests {
    use glam::dvec2;

    use super::*;
    use crate::format::binary::{from_bytes, to_bytes};

    #[test]
    fn most_of_a_second_fits_in_a_packet_with_many_actions_held() {
        let held = (0..8).fold(Input::default(), |input, n| input.with(format!("Action{n}"), dvec2(0.5, 1.0)));
        let turning = |step: u8| held.clone().with("Look", dvec2(step.into(), 1.0)).with("Jump", step % 9 < 4);
        let inputs: Vec<Input> = (0..50).map(turning).collect();
        let bytes = to_bytes(&Commands::new(1, 1, inputs.iter()));
        assert_eq!(from_bytes::<Commands>(&bytes).unwrap().after(7).unwrap(), inputs[7..]);
    }

    #[test]
    fn any_input_fits_in_a_packet_and_arrives_as_it_was_predicted() {
        let usual = Input::default().with("Move", dvec2(0.1, 1e300)).with("Jump", true).with("MoveUp", -0.3);
        let crowded = (0..256).fold(usual.clone(), |input, n| input.with(format!("Z{n}"), dvec2(0.1, 0.2)));
        for input in [usual.clone(), crowded, usual.with("A".repeat(5000), true)] {
            let fitted = fit_to_send(&input);
            assert!(fitted.held("Jump") && fitted.vector("Move").y == 1e6);
            let bytes = to_bytes(&Commands::new(u32::MAX, u64::MAX - 1, std::iter::repeat_n(&fitted, 500)));
            assert!(bytes.len() <= LATEST_BYTES);
            assert_eq!(from_bytes::<Commands>(&bytes).unwrap().after(u64::MAX - 2).unwrap()[0], fitted);
        }
    }
}
