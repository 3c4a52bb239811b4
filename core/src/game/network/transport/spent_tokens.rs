//! The tokens that have been used, each remembered until it expires.

use std::collections::BTreeSet;

use super::datagram::TokenId;
use super::traffic::Refusal;

pub(super) struct SpentTokens {
    /// Each in the order of their expiry.
    tokens: BTreeSet<TokenId>,
    tickets: BTreeSet<TokenId>,
    capacity: usize,
    /// Tokens that expire at or before this second are refused.
    expired_until: u64,
}

impl SpentTokens {
    pub fn new(capacity: usize) -> Self {
        Self { tokens: BTreeSet::new(), tickets: BTreeSet::new(), capacity, expired_until: 0 }
    }

    pub fn expire(&mut self, now_seconds: u64) {
        self.expired_until = self.expired_until.max(now_seconds);
        for spent in [&mut self.tokens, &mut self.tickets] {
            while spent.first().is_some_and(|token| token.expiry <= self.expired_until) {
                spent.pop_first();
            }
        }
    }

    pub fn check(&self, token: TokenId) -> Result<(), Refusal> {
        if token.expiry <= self.expired_until {
            Err(Refusal::ExpiredToken)
        } else if self.tokens.contains(&token) || self.tickets.contains(&token) {
            Err(Refusal::ReusedToken)
        } else {
            Ok(())
        }
    }

    /// With no room, the tokens that are nearest to expiring do so early.
    pub fn spend(&mut self, token: TokenId) {
        self.tokens.insert(token);
        if self.tokens.len() > self.capacity
            && let Some(forgotten) = self.tokens.pop_first()
        {
            self.expire(forgotten.expiry);
        }
    }

    /// With no room, one is forgotten, and only its pass guards it. A peer can get any number of tickets, and must not
    /// be able to make everyone's tokens expire.
    pub fn spend_ticket(&mut self, ticket: TokenId) {
        self.tickets.insert(ticket);
        if self.tickets.len() > self.capacity {
            self.tickets.pop_first();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn token(expiry: u64) -> TokenId {
        TokenId { expiry, tag: [7; 16] }
    }

    #[test]
    fn a_token_that_had_to_be_forgotten_is_still_refused() {
        let mut spent = SpentTokens::new(4);
        (100..110).for_each(|expiry| spent.spend(token(expiry)));
        assert_eq!(spent.tokens.len(), 4);
        assert!((100..110).all(|expiry| spent.check(token(expiry)).is_err()));
        assert_eq!(spent.check(token(110)), Ok(()));
        spent.expire(109);
        assert!(spent.tokens.is_empty());
    }

    #[test]
    fn any_number_of_tickets_leaves_tokens_alone() {
        let mut spent = SpentTokens::new(4);
        spent.spend(token(100));
        (0..10).for_each(|index| spent.spend_ticket(token(u64::MAX - index)));
        assert_eq!(spent.tickets.len(), 4);
        assert_eq!([100, 101].map(|expiry| spent.check(token(expiry))), [Err(Refusal::ReusedToken), Ok(())]);
    }
}
