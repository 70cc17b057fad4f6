//! A test fails when its app crashes, exits badly or throws.
