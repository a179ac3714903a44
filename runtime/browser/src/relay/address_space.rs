//! How public an address is. The ranges are those of Chromium's Local Network Access.

use std::net::IpAddr;

use super::upstream::{bare, is_in_range, is_localhost};

/// From the most private to the most public.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Space {
    #[default]
    Loopback,
    Private,
    Public,
}

const PRIVATE_RANGES: &[&str] = &[
    "0.0.0.0/8", "10.0.0.0/8", "100.64.0.0/10", "169.254.0.0/16", "172.16.0.0/12",
    "192.168.0.0/16", "2001:db8::/32", "3fff::/20", "fc00::/7", "fe80::/10", "fec0::/10",
];

impl Space {
    pub fn of(address: IpAddr) -> Self {
        let address = address.to_canonical();
        // A connection to the unspecified address arrives on loopback.
        if address.is_loopback() || address.is_unspecified() {
            Self::Loopback
        } else if PRIVATE_RANGES.iter().any(|range| is_in_range(address, range)) {
            Self::Private
        } else {
            Self::Public
        }
    }

    /// `None` for a name that must be resolved first.
    pub fn of_host(host: &str) -> Option<Self> {
        bare(host).parse().ok().map(Self::of).or(is_localhost(host).then_some(Self::Loopback))
    }
}

#[cfg(test)]
mod tests {
    use super::Space;

    #[test]
    fn hosts_are_classified() {
        for (space, hosts) in [
            (
                Some(Space::Loopback),
                "127.0.0.1 127.255.0.9 0.0.0.0 [::1] [::] [::ffff:7f00:1] localhost app.localhost",
            ),
            (
                Some(Space::Private),
                "0.0.0.1 10.255.0.1 100.64.0.0 100.127.255.255 169.254.0.1 172.16.0.0 172.31.255.255 \
                 192.168.1.1 [fc00::1] [fdff::1] [fe80::1] [fec0::1] [::ffff:a00:1]",
            ),
            (
                Some(Space::Public),
                "11.0.0.0 100.63.255.255 100.128.0.0 172.15.255.255 172.32.0.0 192.169.0.0 \
                 [2600::1] [::ffff:b00:1]",
            ),
            (None, "shop.test localhost.shop.test notlocalhost 127.0.0.1.shop.test"),
        ] {
            for host in hosts.split(' ') {
                assert_eq!(Space::of_host(host), space, "{host}");
            }
        }
    }
}
