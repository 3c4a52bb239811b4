//! Input scripts: JSON lines such as `{"tick": 30, "Move": [0, 1]}`, which stand in for a player's devices.

use std::path::Path;

use glam::DVec2;

use crate::content::input::{ActionKind, InputMap};
use crate::format::json::{Cursor, Json, SyntaxError, Token, decode};
use crate::format::problem::{Problem, ProblemCollector, Problems};
use crate::format::text::{quoted, suggest, truncated};
use crate::limits;
use crate::save::read_file;
use crate::world::input::{ActionValue, Input};

/// A file that is no script at all has an error on every line.
const MAX_ERRORS: usize = 20;
const LINE_HELP: &str = r#"each line is one JSON object, such as {"tick": 30, "Move": [0, 1], "Jump": true}"#;

/// A script, and how far a player has followed it.
#[derive(Clone, Debug, Default)]
pub struct InputScript {
    /// The names of the map's actions.
    names: Vec<String>,
    /// In the order of their ticks.
    changes: Vec<Change>,
    /// How many of the changes `input` has.
    applied: usize,
    input: Input,
    next_tick: u64,
}

#[derive(Clone, Debug)]
struct Change {
    tick: u64,
    /// An index into the names.
    action: usize,
    value: ActionValue,
}

impl InputScript {
    /// Like [`parse`](Self::parse), from a file.
    pub fn open(path: &Path, map: &InputMap) -> Result<Self, Problems> {
        Self::parse(&read_file(path)?, map).map_err(|problems| problems.in_file(path))
    }

    /// Reads a whole script for the actions of `map`, and reports the lines that are wrong.
    pub fn parse(bytes: &[u8], map: &InputMap) -> Result<Self, Problems> {
        if bytes.len() as u64 > limits::INPUT_SCRIPT_BYTES {
            let limit = limits::INPUT_SCRIPT_BYTES >> 20;
            return Err(Problem::error(format!("an input script has at most {limit} MiB")).into());
        }
        let mut reader = ScriptReader { map, changes: Vec::new(), last_tick: 0, findings: Default::default() };
        let text = match decode(bytes) {
            Ok(text) => text,
            Err((valid_prefix, cause)) => {
                reader.findings.add(valid_prefix.len(), Problem::error(cause));
                return Err(reader.findings.locate(&valid_prefix));
            }
        };
        let mut start = 0;
        for line in text.split_inclusive(['\n', '\r']) {
            // Joining two files leaves the second one's byte-order mark at the start of a line.
            let content = line.trim_start_matches('\u{feff}');
            let at = start + line.len() - content.len();
            if !content.trim().is_empty()
                && let Err(error) = reader.line(content.trim_end(), at)
            {
                // The parser sees one line, and would call its end the end of the file.
                let is_cut_off = error.at >= content.trim_end().len();
                let message = if is_cut_off { "this line ends before its object does" } else { &error.message };
                reader.findings.add(at + error.at, Problem::error(message).with_help(LINE_HELP));
            }
            start += line.len();
            if reader.findings.error_count() >= MAX_ERRORS {
                break;
            }
        }
        if reader.findings.error_count() > 0 {
            return Err(reader.findings.locate(&text));
        }
        let names = map.actions.iter().map(|action| action.name.clone()).collect();
        let mut script = Self { names, changes: reader.changes, ..Self::default() };
        script.rewind();
        Ok(script)
    }

    /// Goes back to tick 0.
    pub fn rewind(&mut self) {
        self.applied = 0;
        self.input = Input::default();
        self.next_tick = 0;
        self.apply_due_changes();
    }

    /// The input of the next step.
    pub fn peek(&self) -> &Input {
        &self.input
    }

    /// The input of the next step. Call it once for each step.
    pub fn latch(&mut self) -> Input {
        let input = self.input.clone();
        self.next_tick += 1;
        self.apply_due_changes();
        input
    }

    fn apply_due_changes(&mut self) {
        while let Some(change) = self.changes.get(self.applied).filter(|change| change.tick <= self.next_tick) {
            self.input.set(&self.names[change.action], change.value);
            self.applied += 1;
        }
    }
}

struct ScriptReader<'a> {
    map: &'a InputMap,
    changes: Vec<Change>,
    last_tick: u64,
    findings: ProblemCollector,
}

impl ScriptReader<'_> {
    /// Reads a line that is at offset `start` in the file.
    fn line(&mut self, line: &str, start: usize) -> Result<(), SyntaxError> {
        let mut cursor = Cursor::new(line);
        let token = cursor.peek()?;
        if token != Token::Object {
            return Err(cursor.error(format!("this line is {}, not an object", token.description())));
        }
        // This finds bad syntax and duplicate keys, before anything is said about the values.
        if Json::parse(line)?.get("tick").is_none() {
            self.findings
                .add(start + cursor.position(), Problem::error("this line has no `tick`").with_help(LINE_HELP));
            return Ok(());
        }
        cursor.open()?;
        let first_change = self.changes.len();
        while let Some(key) = cursor.next_key()? {
            let value_at = start + cursor.position();
            let value = Json::read(&mut cursor)?;
            if key.name == "tick" {
                self.tick(&value, value_at);
            } else if let Some(action) = self.map.actions.iter().position(|action| action.name == key.name) {
                self.change(action, &value, value_at);
            } else {
                let names: Vec<&str> = self.map.actions.iter().map(|action| action.name.as_str()).collect();
                let problem = Problem::error(format!("there is no action {}", quoted(&key.name)));
                self.findings.add(start + key.at, problem.with_help(suggest(&key.name, &names)));
            }
        }
        self.changes[first_change..].iter_mut().for_each(|change| change.tick = self.last_tick);
        Ok(())
    }

    fn tick(&mut self, value: &Json, at: usize) {
        let Some(tick) = value.number::<u64>() else {
            let message = format!("`tick` must be a whole number, 0 or more, not {}", truncated(&value.to_text(), 40));
            return self.findings.add(at, Problem::error(message));
        };
        if tick < self.last_tick {
            let problem = Problem::error(format!("tick {tick} comes after tick {}", self.last_tick));
            self.findings.add(at, problem.with_help("put the lines in the order of their ticks"));
        }
        self.last_tick = tick;
    }

    fn change(&mut self, action: usize, json: &Json, at: usize) {
        let number = |json: &Json| json.number::<f64>().filter(|number| number.is_finite());
        let kind = self.map.actions[action].kind;
        let value = match (kind, json, json.items()) {
            (ActionKind::Button, &Json::Bool(is_held), _) => Some(is_held.into()),
            (ActionKind::Axis, ..) => number(json).map(Into::into),
            (ActionKind::Vector, _, [x, y]) => number(x).zip(number(y)).map(|pair| DVec2::from(pair).into()),
            _ => None,
        };
        let Some(value) = value else {
            let wanted = match kind {
                ActionKind::Button => "a button, so it takes true or false",
                ActionKind::Axis => "an axis, so it takes one number",
                ActionKind::Vector => "a vector, so it takes two numbers, such as [0, 1]",
            };
            let (name, found) = (&self.map.actions[action].name, truncated(&json.to_text(), 40));
            return self.findings.add(at, Problem::error(format!("`{name}` is {wanted}, not {found}")));
        };
        self.changes.push(Change { tick: 0, action, value });
    }
}
