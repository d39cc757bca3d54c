//! Text as stems, and the keys under which the index files them.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    sync::LazyLock,
};

use rust_stemmers::{Algorithm, Stemmer};

use crate::{
    memory::EntryRecord,
    search::{SIGNS, clipped, fold, grams, words},
};

/// Stems that are kin share this many letters at their start or their end.
const AFFIX_CHARS: usize = 4;
/// In shorter words one other letter mostly makes another word.
const MIN_TYPO_CHARS: usize = 5;
/// Whose function words are known, English first.
const LANGUAGES: [&str; 16] =
    ["en", "ar", "da", "de", "es", "fi", "fr", "hu", "id", "it", "nl", "no", "pt", "ru", "sv", "tr"];

/// For each function word, a bit for each language that has it.
static FUNCTION_WORDS: LazyLock<HashMap<String, u16>> = LazyLock::new(|| {
    let mut all = HashMap::new();
    for (bit, language) in LANGUAGES.into_iter().enumerate() {
        for word in stop_words::lookup(language).unwrap_or_default() {
            *all.entry(fold(word)).or_default() |= 1 << bit;
        }
    }
    all
});
static CHINESE_FUNCTION_WORDS: LazyLock<HashSet<&str>> =
    LazyLock::new(|| stop_words::lookup("zh").unwrap_or_default().iter().copied().collect());

/// An entry's stems, with its cues', in order and with repeats.
#[derive(Debug, Clone)]
pub struct Passage(pub(super) Vec<String>);

impl Passage {
    pub fn of(entry: &EntryRecord) -> Self {
        Self::new(&format!("{}\n{}", entry.with_cues(), entry.later_cues))
    }

    pub fn new(text: &str) -> Self {
        let (folded, mut stems) = (prepared(text), Vec::new());
        for (word, is_spaced) in words(&folded) {
            if !is_spaced {
                stems.extend(grams(word, 1).chain(grams(word, 2)).map(String::from));
            } else if languages_of(word) & ENGLISH == 0 {
                stems.extend(stems_of(word));
            }
        }
        Self(stems)
    }

    pub(super) fn keys(&self) -> BTreeSet<String> {
        self.0.iter().flat_map(|stem| kin_keys(stem).chain([stem.clone()])).collect()
    }
}

pub(super) const ENGLISH: u16 = 1;

/// The languages in which a folded word is a function word.
pub(super) fn languages_of(word: &str) -> u16 {
    FUNCTION_WORDS.get(word).copied().unwrap_or_default()
}

/// Whether one or two characters of a script without spaces are most likely grammar.
pub(super) fn is_particle(gram: &str) -> bool {
    gram.chars().all(|c| ('ぁ'..='ゟ').contains(&c)) || CHINESE_FUNCTION_WORDS.contains(gram)
}

/// Folded, and followed by the parts of each name such as `retryCount`.
pub(super) fn prepared(text: &str) -> String {
    let mut all = text.to_owned();
    for name in text.split(|c: char| !c.is_alphanumeric()) {
        let pairs = name.char_indices().skip(1).zip(name.chars());
        let humps = pairs.filter(|((_, c), before)| c.is_uppercase() && before.is_lowercase());
        let mut from = 0;
        for ((at, _), _) in humps {
            all.extend([" ", &name[from..at]]);
            from = at;
        }
        if from > 0 {
            all.extend([" ", &name[from..]]);
        }
    }
    fold(&all)
}

/// The script picks the stemmer, as a short text does not tell its language. [`are_kin`] makes up for the rest.
/// The library's Greek stemmer is left out, as it panics on ordinary words.
pub(super) fn stems_of(word: &str) -> impl Iterator<Item = String> {
    let plain = word.trim_end_matches(SIGNS);
    let algorithm = match plain.chars().next() {
        Some('\u{400}'..='\u{4ff}') => Algorithm::Russian,
        Some('\u{600}'..='\u{6ff}') => Algorithm::Arabic,
        _ => Algorithm::English,
    };
    let stem = Stemmer::create(algorithm).stem(clipped(plain)).into_owned();
    [stem].into_iter().chain((plain != word).then(|| clipped(word).to_owned()))
}

/// A stem's start and its end. Short stems and those with digits have no kin.
pub(super) fn affixes(stem: &str) -> Option<[&str; 2]> {
    let (start, (end, _)) =
        (grams(stem, AFFIX_CHARS).next()?, stem.char_indices().nth_back(AFFIX_CHARS - 1)?);
    (!stem.contains(char::is_numeric)).then(|| [start, &stem[end..]])
}

/// No stem holds a star, so these keys are apart from the stems' own.
pub(super) fn kin_keys(stem: &str) -> impl Iterator<Item = String> + use<> {
    affixes(stem).map(|[start, end]| [format!("{start}*"), format!("*{end}")]).into_iter().flatten()
}

/// Whether two stems differ only in their ending, or one is the last part of a compound.
pub(super) fn are_kin(a: &str, b: &str) -> bool {
    let (short, long) = if a.len() <= b.len() { (a, b) } else { (b, a) };
    let shared = short.chars().zip(long.chars()).take_while(|(a, b)| a == b).count();
    (shared >= AFFIX_CHARS && shared * 4 >= short.chars().count() * 3)
        || long.strip_suffix(short).is_some_and(|first_part| first_part.chars().count() >= 3)
}

pub(super) fn is_typo(typed: &str, meant: &str) -> bool {
    typed.chars().count().min(meant.chars().count()) >= MIN_TYPO_CHARS
        && strsim::osa_distance(typed, meant) == 1
}
