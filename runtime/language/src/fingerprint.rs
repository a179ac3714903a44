//! What is remembered of an element, so that it can be found again after the page changes.

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::text::unknown;

macro_rules! fingerprint {
    ($($(#[$doc:meta])* $field:ident = $key:literal,)*) => {
        /// The properties of an element that tend to survive a release. An empty one is absent.
        #[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        #[non_exhaustive]
        pub struct Fingerprint {
            $($(#[$doc])* #[serde(rename = $key, skip_serializing_if = "String::is_empty")] pub $field: String,)*
        }

        impl Fingerprint {
            /// The properties that are present, under their names in a flow.
            pub fn properties(&self) -> impl Iterator<Item = (&'static str, &str)> {
                [$(($key, self.$field.as_str())),*].into_iter().filter(|(_, value)| !value.is_empty())
            }

            pub fn set(&mut self, property: &str, value: String) -> Result<()> {
                match property {
                    $($key => self.$field = value,)*
                    _ => return Err(unknown(property, "property of a fingerprint", [$($key),*].into_iter())),
                }
                Ok(())
            }
        }
    };
}

fingerprint! {
    tag = "tag",
    role = "role",
    /// The accessible name or, without one, the visible text.
    words = "words",
    id = "id",
    /// The `name` attribute.
    name = "name",
    input_type = "type",
    testid = "testid",
    /// Where a link leads; on its own site, without the origin.
    href = "href",
    /// The text of the element's row or heading, if other elements looked the same.
    near = "near",
    /// The text of its row or section. A repair by `words` or `name` alone must match this too.
    place = "place",
}
