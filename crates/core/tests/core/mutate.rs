//! Good input with a few slips in it, which gets further into a parser than noise does.

use proptest::{
    collection::vec,
    prelude::*,
    sample::{Index, select},
};

/// What parsers treat apart, with `¦` between.
const SIGNS: &str = "\n¦\r\n¦\r¦\t¦ ¦\0¦\u{1b}[¦\u{85}¦\u{a0}¦\u{2028}¦\u{feff}¦é¦\u{301}¦İ¦ß¦预¦🚀¦\"¦'¦\\¦/¦../¦.¦.git/¦:¦: ¦,¦-¦- \
    ¦---¦#¦*¦&a ¦*a¦<<: ¦!!binary ¦|¦>¦?¦~¦@¦=¦%¦${¦[¦]¦{¦}¦null¦true¦0¦-1¦1e999¦4294967296¦18446744073709551616";

pub fn bytes(samples: Vec<Vec<u8>>) -> impl Strategy<Value = Vec<u8>> {
    let signs: Vec<_> = SIGNS.split('¦').collect();
    let slip = (0..16, any::<Index>(), any::<Index>(), 1..24_usize, select(signs), any::<u8>());
    (select(samples), vec(slip, 1..5)).prop_map(|(mut bytes, slips)| {
        for (kind, at, from, length, sign, byte) in slips {
            let span = |start: Index, length: usize| {
                let start = start.index(bytes.len() + 1);
                start..bytes.len().min(start.saturating_add(length))
            };
            let (gone, put) = match kind {
                0 => (span(at, usize::MAX), Vec::new()),
                1..3 => (span(at, length), Vec::new()),
                3..5 => (span(at, 0), bytes[span(from, length)].to_vec()),
                5 => (span(at, 0), sign.repeat(length * 12).into()),
                6..10 => (span(at, 0), sign.into()),
                10..12 => (span(at, sign.len()), sign.into()),
                12 => (span(at, 4), vec![0xff; 4]),
                _ => (span(at, 1), vec![byte]),
            };
            bytes.splice(gone, put);
        }
        bytes
    })
}

pub fn text(samples: &[&str]) -> impl Strategy<Value = String> + use<> {
    bytes(samples.iter().map(|sample| sample.as_bytes().into()).collect())
        .prop_map(|bytes| String::from_utf8_lossy(&bytes).into())
}
