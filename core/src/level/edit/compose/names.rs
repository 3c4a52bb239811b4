//! Numbering names, so that the editor's copies can be told apart: "Lamp", "Lamp 2", "Lamp 3".

use foldhash::{HashMap, HashSet};

use crate::level::scene::Scene;

/// `name` if no entity has it, and otherwise that name with a number above the highest in use.
pub fn numbered_name(scene: &Scene, name: &str) -> String {
    Numbering::new(scene, [name]).next(name)
}

/// The names that one entity after another would get from [`numbered_name`], for one pass over the scene.
pub fn numbered_names<'a>(scene: &Scene, name: &'a str) -> impl Iterator<Item = String> + use<'a> {
    let mut numbering = Numbering::new(scene, [name]);
    std::iter::repeat_with(move || numbering.next(name))
}

/// Gives out any number of names for one pass over the scene.
pub struct Numbering {
    /// The highest number in use after each stem. A bare stem counts as 1.
    highest: HashMap<String, u64>,
    free: HashSet<String>,
}

impl Numbering {
    /// `names` are those that [`next`](Self::next) will be asked for.
    pub fn new<'a>(scene: &Scene, names: impl IntoIterator<Item = &'a str>) -> Self {
        let mut free: HashSet<String> = names.into_iter().map(str::to_owned).collect();
        let mut highest: HashMap<String, u64> = HashMap::default();
        for name in &free {
            let (stem, number, _) = split(name);
            let highest = highest.entry(stem.to_owned()).or_default();
            *highest = number.max(*highest);
        }
        for entity in scene.entities() {
            let (stem, number, _) = split(entity.name());
            if let Some(highest) = highest.get_mut(stem) {
                *highest = number.max(*highest);
                free.remove(entity.name());
            }
        }
        Self { highest, free }
    }

    pub fn next(&mut self, name: &str) -> String {
        if let Some(name) = self.free.take(name) {
            return name;
        }
        let (stem, _, digits) = split(name);
        let highest = self.highest.entry(stem.to_owned()).or_insert(1);
        *highest += 1;
        format!("{stem} {highest:0digits$}")
    }
}

/// A name's stem, its number, and how many digits that is written with: "Step 07" gives `("Step", 7, 2)`.
fn split(name: &str) -> (&str, u64, usize) {
    /// A longer run of digits is part of the stem, so that counting on cannot overflow.
    const MAX_DIGITS: usize = 18;
    let numbered = name.rsplit_once(' ').and_then(|(stem, digits)| {
        let is_number = digits.len() <= MAX_DIGITS && digits.bytes().all(|byte| byte.is_ascii_digit());
        Some((stem, digits.parse().ok().filter(|_| is_number)?, digits.len()))
    });
    numbered.unwrap_or((name, 1, 1))
}
