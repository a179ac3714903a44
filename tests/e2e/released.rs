//! What each release made, and what was written against it, still works. Its fixtures never change.

/// Makes a test of each of these functions for each release.
macro_rules! for_each_release {
    ($($test:ident,)*) => {
        for_each_release!(v0_1_0, V0_1_0: $($test)*);
        for_each_release!(v0_2_0, V0_2_0: $($test)*);
    };
    ($module:ident, $release:ident: $($test:ident)*) => {
        mod $module {
            $(#[test]
            fn $test() {
                super::$test(super::Release::$release);
            })*
        }
    };
}

mod interfaces;
mod shop;
mod since_0_2_0;
mod stored;

use std::fs;
use std::path::PathBuf;

use refrain_tests::checkout;
use serde_json::Value;

#[derive(Clone, Copy)]
enum Release {
    V0_1_0,
    V0_2_0,
}

impl Release {
    fn fixture(self, name: &str) -> PathBuf {
        let version = match self {
            Self::V0_1_0 => "0.1.0",
            Self::V0_2_0 => "0.2.0",
        };
        checkout().join("tests/fixtures/released").join(version).join(name)
    }

    fn text(self, name: &str) -> String {
        fs::read_to_string(self.fixture(name)).unwrap()
    }
}

/// Whether `now` has all that `then` had. It may have more, and words for people may differ.
fn keeps(then: &Value, now: &Value) -> bool {
    match (then, now) {
        (Value::Object(then), Value::Object(now)) => then.iter().all(|(key, then)| {
            now.get(key).is_some_and(|now| match key.as_str() {
                "message" | "hint" | "description" | "summary" => {
                    then.is_string() == now.is_string()
                }
                // A later compiler may make other code of the same source.
                "is_verified" => then.is_boolean() == now.is_boolean(),
                _ => keeps(then, now),
            })
        }),
        (Value::Array(then), Value::Array(now)) => {
            let mut rest = now.iter();
            then.iter().all(|then| rest.any(|now| keeps(then, now)))
        }
        _ => then == now,
    }
}
