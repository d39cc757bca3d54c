//! Which addresses the proxy may connect to, whatever the gate says.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

/// Cloud metadata services outside the link-local ranges. They hand out this machine's credentials.
const METADATA: [IpAddr; 3] = [
    IpAddr::V4(Ipv4Addr::new(100, 100, 100, 200)),
    IpAddr::V6(Ipv6Addr::new(0xfd00, 0xec2, 0, 0, 0, 0, 0, 0x254)),
    IpAddr::V6(Ipv6Addr::new(0xfd20, 0xce, 0, 0, 0, 0, 0, 0x254)),
];

/// Whether `address` is some other machine's. Private ranges count: company registries live there.
pub fn is_elsewhere(address: IpAddr, own: &[IpAddr]) -> bool {
    let address = unwrapped(address);
    let is_special = match address {
        IpAddr::V4(v4) => v4.octets()[0] == 0 || v4.is_link_local() || v4.is_broadcast(),
        IpAddr::V6(v6) => v6.is_unicast_link_local(),
    };
    !(is_special
        || address.is_loopback()
        || address.is_multicast()
        || METADATA.contains(&address)
        || own.contains(&address))
}

/// The IPv4 address in a mapped, compatible or NAT64 one. `::` and `::1` land in `0.0.0.0/8`.
fn unwrapped(address: IpAddr) -> IpAddr {
    let IpAddr::V6(v6) = address else { return address };
    let [.., a, b, c, d] = v6.octets();
    match v6.segments() {
        [0, 0, 0, 0, 0, 0 | 0xffff, ..] | [0x64, 0xff9b, 0, 0, 0, 0, ..] => IpAddr::from([a, b, c, d]),
        _ => address,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_other_machines_are_elsewhere() {
        let own = ["192.168.1.5", "2001:db8::5"].map(|address| address.parse().unwrap());
        let here = "127.0.0.1 127.9.9.9 0.0.0.0 0.1.2.3 169.254.169.254 224.0.0.1 255.255.255.255 192.168.1.5 \
            100.100.100.200 :: ::1 fe80::1 ff02::1 fd00:ec2::254 2001:db8::5";
        let elsewhere = "192.168.1.6 10.0.0.1 172.16.0.1 203.0.113.7 2001:db8::6 fd12::1";
        for (addresses, expected) in [(here, false), (elsewhere, true)] {
            for address in addresses.split_whitespace() {
                let wrappers: &[_] =
                    if address.contains(':') { &[""] } else { &["", "::ffff:", "::", "64:ff9b::"] };
                for spelling in wrappers.iter().map(|wrapper| format!("{wrapper}{address}")) {
                    assert_eq!(is_elsewhere(spelling.parse().unwrap(), &own), expected, "{spelling}");
                }
            }
        }
    }
}
