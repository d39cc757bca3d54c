use proptest::prelude::*;
use uuid::Uuid;
use workstead_core::{
    budget::{Limit, Rule, Scope, Standing, Unaffordable, weigh_fee},
    media::{MediaFormat, wav_seconds},
    usage::{Amount, usd},
};

fn standing(limit: Limit, spent: Amount, reserved: Amount) -> Standing {
    Standing {
        rule: Rule { scope: Scope::Project, holder: Uuid::nil(), limit, period: None },
        spent,
        reserved,
    }
}

fn wav(before: &[u8], encoding: u16, rate: u32, samples: usize) -> Vec<u8> {
    let format =
        [&encoding.to_le_bytes()[..], &[1, 0], &rate.to_le_bytes(), &[0xff; 4], &[2, 0, 16, 0]].concat();
    [b"RIFF\0\0\0\0WAVE", before, b"fmt \x10\0\0\0", &format, b"data\0\0\0\0", &vec![0; samples * 2]].concat()
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn fees_fill_a_budget_and_never_pass_it(limit in 0..1000_u64, held in 0..500_u64, fees in prop::collection::vec(0..300_u64, 0..20)) {
        let (money, mut spent) = (|nanos| Amount { tokens: 0, nanos }, 0);
        for fee in fees {
            let now = standing(Limit { tokens: None, usd: Some(usd(limit)) }, money(spent), money(held));
            let may_go = weigh_fee(&[now], Some(fee)).is_ok();
            prop_assert_eq!(may_go, fee == 0 || spent + held + fee <= limit);
            prop_assert_eq!(weigh_fee(&[now], None), Err(Unaffordable::Unpriced(now.rule)));
            spent += if may_go { fee } else { 0 };
        }
    }

    #[test]
    fn a_saved_name_always_tells_the_true_format(wish in "[a-z./]{1,8}(\\.png|\\.JPEG|\\.mp4)?") {
        let jpeg = MediaFormat::of(b"\xff\xd8\xff\xe0").unwrap();
        let paths: std::collections::BTreeSet<_> = jpeg.paths_like(&wish).take(5).collect();
        prop_assert_eq!(paths.len(), 5);
        prop_assert!(paths.iter().all(|path| MediaFormat::named(path) == Some(jpeg)));
        prop_assert_eq!(paths.contains(&wish), MediaFormat::named(&wish) == Some(jpeg));
    }

    #[test]
    fn a_damaged_recording_has_a_length_or_none(at in 0..60_usize, byte: u8, cut in 0..100_usize) {
        let mut bytes = wav(b"LIST\x01\0\0\0x\0", 1, 16_000, 20);
        bytes[at] = byte;
        bytes.truncate(cut);
        prop_assert!(wav_seconds(&bytes).is_none_or(|seconds| seconds.is_finite() && seconds > 0.0));
    }
}

#[test]
fn a_budget_in_tokens_stops_a_fee_only_once_it_is_spent() {
    let after = |tokens| {
        standing(Limit { tokens: Some(10), usd: None }, Amount { tokens, nanos: 0 }, Amount::default())
    };
    assert_eq!(weigh_fee(&[after(9)], None), Ok(()));
    assert_eq!(weigh_fee(&[after(10)], Some(0)), Err(Unaffordable::Spent(after(10).rule)));
}

#[test]
fn a_recording_is_measured_by_its_samples_whatever_it_claims() {
    for before in [&b""[..], b"LIST\x03\0\0\0abc\0"] {
        assert!((wav_seconds(&wav(before, 1, 16_000, 48_000)).unwrap() - 3.0).abs() < 0.01);
    }
    assert_eq!(wav_seconds(&wav(b"", 0x55, 16_000, 100)), None);
    assert_eq!(wav_seconds(&wav(b"", 1, 0, 100)), None);
}
