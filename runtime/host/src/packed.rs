//! A value that is kept as its JSON, in one allocation.
//!
//! A batch holds up to 100,000 rows of short texts, and uses few at a time. As `String`s in
//! `Vec`s, they take about five times the memory.

use std::marker::PhantomData;

use serde::Serialize;
use serde::de::DeserializeOwned;

/// Only for types that are made of texts and lists, which JSON keeps exactly.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Packed<T>(Box<str>, PhantomData<T>);

impl<T: Serialize + DeserializeOwned> Packed<T> {
    pub fn new(value: &T) -> Self {
        let json = serde_json::to_string(value).expect("texts and lists can be written");
        Self(json.as_str().into(), PhantomData)
    }

    pub fn get(&self) -> T {
        serde_json::from_str(&self.0).expect("it was written from this type")
    }
}
