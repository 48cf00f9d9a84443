//! Which programs of the libGL's own were first needed after a link, so that the next launch builds them at that link.
//!
//! Nothing else tells one application from another, or one pack from another, and each needs only a few.

use borsh::{BorshDeserialize, BorshSerialize};

use super::Habits;

pub struct Followers<T> {
    /// Of the latest link.
    record: Option<Habits<T>>,
    recorded: Vec<T>,
    needed: Vec<T>,
}

impl<T> Default for Followers<T> {
    fn default() -> Self {
        Self { record: None, recorded: Vec::new(), needed: Vec::new() }
    }
}

impl<T: BorshSerialize + BorshDeserialize + PartialEq + Clone> Followers<T> {
    /// Turns to the program that has these habits, and gives what followed it before.
    pub fn after_link<U>(&mut self, habits: &Habits<U>) -> Vec<T> {
        let record = habits.beside();
        let (recorded, _) = record.recall();
        *self = Self { record: Some(record), recorded: recorded.clone(), needed: Vec::new() };
        recorded
    }

    /// For the first use of one. A surprise starts the record anew, so that it does not gather every launch's needs.
    pub fn note(&mut self, follower: T) {
        let Some(record) = &self.record else { return };
        let is_foreseen = self.recorded.contains(&follower);
        self.needed.push(follower);
        if !is_foreseen {
            self.recorded.clone_from(&self.needed);
            record.replace(&self.needed);
        }
    }
}
