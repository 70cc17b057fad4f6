//! A tally is about the work at hand.
