//! Keeps the head and tail of any amount of output.

use std::collections::VecDeque;

const HEAD_BYTES: usize = 10_000;
/// Failures and summaries come last, so the tail gets more room.
const TAIL_BYTES: usize = 20_000;

#[derive(Default)]
pub struct Output {
    head: Vec<u8>,
    tail: VecDeque<u8>,
    total: usize,
}

impl Output {
    pub fn push(&mut self, bytes: &[u8]) {
        self.total += bytes.len();
        let (head, rest) = bytes.split_at(bytes.len().min(HEAD_BYTES - self.head.len()));
        self.head.extend_from_slice(head);
        self.tail.extend(&rest[rest.len().saturating_sub(TAIL_BYTES)..]);
        self.tail.drain(..self.tail.len().saturating_sub(TAIL_BYTES));
    }

    pub fn into_text(self) -> String {
        let Self { head: mut bytes, tail, total } = self;
        let left_out = total - bytes.len() - tail.len();
        if left_out > 0 {
            bytes.extend(format!("\n[{left_out} bytes of output left out]\n").bytes());
        }
        bytes.extend(tail);
        String::from_utf8_lossy(&bytes).into_owned()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 64, ..ProptestConfig::default() })]

        #[test]
        fn keeps_both_ends_however_the_bytes_arrive(length in 0..70_000_usize, step in 1..40_000_usize) {
            let all: String = ('a'..='z').cycle().take(length).collect();
            let mut output = Output::default();
            all.as_bytes().chunks(step).for_each(|chunk| output.push(chunk));
            let expected = match length.saturating_sub(HEAD_BYTES + TAIL_BYTES) {
                0 => all,
                cut => format!("{}\n[{cut} bytes of output left out]\n{}", &all[..HEAD_BYTES], &all[HEAD_BYTES + cut..]),
            };
            prop_assert_eq!(output.into_text(), expected);
        }
    }
}
