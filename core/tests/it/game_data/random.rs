//! Random descriptions of types, and random values that fit them. Both are plain JSON, made without the engine.

use jarvig_core::EntityUuid;
use jarvig_core::serde_json::{Map, Value, json};
use proptest::prelude::*;
use proptest::test_runner::TestRng;

use super::link;

const LEAVES: [&str; 25] = [
    "flag", "i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64", "f32", "f64", "text", "vec2", "vec3", "vec4",
    "dvec2", "dvec3", "dvec4", "rotation", "rgb", "rgba", "choice", "entity", "asset", "struct",
];
const TEXTS: [&str; 6] = ["", "plain", "庭 \u{1F332}", "a \"b\" \\ c", "two\nlines\u{1}", "<<<<<<< $entity"];

#[derive(Clone, Debug)]
pub struct Dice {
    rng: TestRng,
    /// What links refer to.
    pub targets: Vec<EntityUuid>,
}

pub fn dice() -> impl Strategy<Value = Dice> {
    Just(()).prop_perturb(|(), rng| Dice { rng, targets: Vec::new() })
}

impl Dice {
    pub fn below(&mut self, count: usize) -> usize {
        self.rng.next_u32() as usize % count
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.below(items.len())]
    }

    /// In order of name. Some sets have more types than a word has bits.
    pub fn types(&mut self) -> Vec<Value> {
        let count = if self.one_in(8) { 65 + self.below(4) } else { 1 + self.below(4) };
        (0..count).map(|index| self.type_named(&format!("game.Type{index:02}"))).collect()
    }

    pub fn type_named(&mut self, name: &str) -> Value {
        let count = if self.one_in(10) { 33 + self.below(40) } else { self.below(6) };
        let mut members = vec![("name", json!(name))];
        members.extend(self.one_in(2).then(|| ("package", json!(self.pick(&["coins", "doors"])))));
        members.extend(self.one_in(3).then(|| ("doc", json!(self.pick(&TEXTS[1..])))));
        members.extend((count > 0).then(|| ("fields", self.fields(count, 0))));
        self.with_unknown_key(members)
    }

    fn fields(&mut self, count: usize, depth: usize) -> Value {
        (0..count).map(|index| self.field(index, depth)).collect()
    }

    /// Its keys are in the writer's order.
    fn field(&mut self, index: usize, depth: usize) -> Value {
        let leaf = if depth < 3 && self.one_in(5) { "struct" } else { *self.pick(&LEAVES[..LEAVES.len() - 1]) };
        let shapes: [&[&str]; 5] =
            [&["list"], &["option", "list"], &["list", "list"], &["option"], &["list", "option"]];
        let containers = *self.pick(&shapes[..if leaf == "entity" { 3 } else { 5 }]);
        let mut members = vec![("key", json!(format!("field_{index}")))];
        members.extend(self.one_in(4).then(|| ("doc", json!(self.pick(&TEXTS[1..])))));
        members.extend(self.one_in(4).then(|| ("aliases", json!([format!("old_{index}")]))));
        members.extend(self.one_in(3).then(|| ("containers", json!(containers))));
        members.push(("type", json!(leaf)));
        match leaf {
            "flag" | "text" | "entity" | "rotation" => {}
            "choice" => {
                let second = self.with_unknown_key(vec![("name", json!("Two")), ("aliases", json!(["Second"]))]);
                members.push(("choices", json!([{"name": "One", "doc": "The first."}, second])));
            }
            "asset" => members.extend(self.one_in(2).then(|| ("extensions", json!(["wav", "ogg"])))),
            "struct" => {
                let count = 1 + self.below(3);
                members.push(("fields", self.fields(count, depth + 1)));
            }
            _ => {
                members.extend(self.one_in(4).then(|| ("unit", json!("m/s"))));
                members.extend(self.one_in(3).then(|| ("min", self.pick(&[json!(-3), json!(0.1), json!(2)]).clone())));
                members.extend(self.one_in(3).then(|| ("max", self.pick(&[json!(7.3), json!(100)]).clone())));
            }
        }
        let default = self.value(&object(members.clone()));
        members.extend((!default.is_null() && self.one_in(2)).then_some(("default", default)));
        self.with_unknown_key(members)
    }

    fn with_unknown_key(&mut self, mut members: Vec<(&str, Value)>) -> Value {
        if self.one_in(6) {
            members.insert(self.below(members.len() + 1), ("x-tool", json!({"note": [self.below(100), null]})));
        }
        object(members)
    }

    /// A valid object for a type or a struct. It leaves some fields out, and gives some by an earlier name.
    pub fn members(&mut self, holder: &Value) -> Value {
        let mut members = Map::new();
        for field in fields_of(holder) {
            let key = if self.one_in(2) { field["aliases"].get(0).unwrap_or(&field["key"]) } else { &field["key"] };
            if !self.one_in(4) {
                members.insert(key.as_str().unwrap().to_owned(), self.value(field));
            }
        }
        members.into()
    }

    pub fn value(&mut self, field: &Value) -> Value {
        self.value_inside(field, 0)
    }

    /// A value for what is inside the field's first `entered` containers.
    pub fn value_inside(&mut self, field: &Value, entered: usize) -> Value {
        match field["containers"][entered].as_str() {
            Some("list") => (0..self.below(4)).map(|_| self.value_inside(field, entered + 1)).collect(),
            Some(_) if self.one_in(3) => Value::Null,
            Some(_) => self.value_inside(field, entered + 1),
            None => self.leaf(field),
        }
    }

    fn leaf(&mut self, field: &Value) -> Value {
        let length = match field["type"].as_str().unwrap() {
            "flag" => return json!(self.one_in(2)),
            "text" => return json!(self.pick(&TEXTS)),
            "choice" => return json!(self.pick(&["One", "Two", "Second"])),
            "asset" => return json!(self.pick(&["", "Content/Bell.wav", "Content\\Sounds\\庭.OGG"])),
            "entity" => return self.targets.clone().get(self.below(self.targets.len() + 1)).map(|&it| link(it)).into(),
            "struct" => return self.members(field),
            "vec2" | "dvec2" => 2,
            "vec3" | "dvec3" | "rgb" => 3,
            "vec4" | "dvec4" | "rgba" | "rotation" => 4,
            _ => return self.number(field),
        };
        (0..length).map(|_| self.number(field)).collect()
    }

    /// Often at an end of its range.
    fn number(&mut self, field: &Value) -> Value {
        let leaf = field["type"].as_str().unwrap();
        let [min, max] = ["min", "max"].map(|key| field[key].as_f64());
        let (least, most) = match (&leaf[..1], leaf[1..].parse::<u32>()) {
            ("i", Ok(bits)) => (-(1_i128 << (bits - 1)), (1 << (bits - 1)) - 1),
            ("u", Ok(bits)) => (0, (1 << bits) - 1),
            _ => {
                let ends = [("min", -16_777_216), ("max", 16_777_216)];
                let [least, most] = ends.map(|(key, far)| field.get(key).cloned().unwrap_or(json!(far)));
                return self.pick(&[least, most, json!(2.5), json!(3.000001), json!(4)]).clone();
            }
        };
        let least = min.map_or(least, |min| least.max(min.ceil() as i128));
        let most = max.map_or(most, |max| max.floor() as i128);
        json!(self.pick(&[least, most, 3, 4, 5]))
    }
}

pub fn fields_of(holder: &Value) -> &[Value] {
    holder["fields"].as_array().map_or(&[], Vec::as_slice)
}

fn object(members: Vec<(&str, Value)>) -> Value {
    members.into_iter().collect()
}
