//! A bot's input: it walks in curves, and turns away when it gets nowhere.

use std::f64::consts::PI;

use glam::{DVec2, DVec3};

use crate::world::input::Input;

/// It keeps to a course for this many steps, and is stuck if that took it less than this far.
const COURSE_STEPS: u32 = 45;
const LEAST_PROGRESS_M: f64 = 0.5;
/// A sharp turn is spread over the first steps of a course.
const TURN_STEPS: u32 = 12;
const WIDEST_CURVE_RADIANS_A_STEP: f64 = 0.02;

pub struct Wanderer {
    random: fastrand::Rng,
    step: u32,
    course_start: Option<DVec3>,
    turn: f64,
    curve: f64,
    sprints: bool,
    jumps: bool,
}

impl Wanderer {
    pub fn new(random: fastrand::Rng) -> Self {
        Self { random, step: 0, course_start: None, turn: 0.0, curve: 0.0, sprints: false, jumps: false }
    }

    /// The input for the next step, given where its pawn is, if it has one.
    pub fn input(&mut self, position: Option<DVec3>) -> Input {
        if self.step == 0 {
            self.choose_course(position);
        }
        let look = if self.step < TURN_STEPS { self.turn / f64::from(TURN_STEPS) } else { self.curve };
        let jumps = self.jumps && self.step == 0;
        self.step = (self.step + 1) % COURSE_STEPS;
        let input = Input::default().with("Move", DVec2::Y).with("Look", DVec2::new(look, 0.0));
        input.with("Sprint", self.sprints).with("Jump", jumps)
    }

    fn choose_course(&mut self, position: Option<DVec3>) {
        let progress = position.zip(self.course_start).map(|(now, then)| (now - then).with_y(0.0).length());
        let side = if self.random.bool() { 1.0 } else { -1.0 };
        self.turn = match progress {
            Some(metres) if metres < LEAST_PROGRESS_M => side * PI * (0.5 + self.random.f64() / 2.0),
            Some(_) => 0.0,
            // Bots that share a start set off in all directions.
            None => side * PI * self.random.f64(),
        };
        self.curve = side * WIDEST_CURVE_RADIANS_A_STEP * self.random.f64();
        self.sprints = self.random.u8(..5) == 0;
        self.jumps = self.random.u8(..8) == 0;
        self.course_start = position;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How far it turns in each course but the first, if its pawn moves this far in a step.
    fn turns(metres_a_step: f64) -> Vec<f64> {
        let mut wanderer = Wanderer::new(fastrand::Rng::with_seed(1));
        let mut look = |step| wanderer.input(Some(DVec3::X * metres_a_step * f64::from(step))).vector("Look").x;
        let looks: Vec<f64> = (0..20 * COURSE_STEPS).map(&mut look).collect();
        looks.chunks(COURSE_STEPS as usize).skip(1).map(|course| course.iter().sum::<f64>().abs()).collect()
    }

    #[test]
    fn it_turns_sharply_only_when_it_is_stuck() {
        assert!(turns(0.0).iter().all(|&turn| turn >= PI / 2.0));
        assert!(turns(0.06).iter().all(|&turn| turn < PI / 4.0));
    }
}
