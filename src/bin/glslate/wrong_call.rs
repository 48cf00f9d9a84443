//! The error that ends the command with status 2.

/// A mistake in the command line or the environment, rather than in an input.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct WrongCall(pub String);
