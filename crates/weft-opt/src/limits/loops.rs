//! Limits of the loop passes and the vectorizer.
