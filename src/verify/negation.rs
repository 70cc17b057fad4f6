//! Whether the words around a match negate it. It need not be sure: a doubt only sends the line to a model.

/// These negate what follows in their clause, in English and the larger languages that write spaces.
#[rustfmt::skip]
const NEGATIONS: &[&str] = &[
    "not", "no", "non", "none", "never", "nothing", "nobody", "neither", "nor", "cannot", "cant", "unable",
    "without", "zero", "0", "failed", "fails", "failure",
    "nicht", "nichts", "nie", "kein", "keine", "keinen", "ohne", "niet", "geen", "inte", "ej", "ikke", "ingen", "ei",
    "ne", "pas", "aucun", "aucune", "jamais", "sans", "impossible", "échec", "sin", "nunca", "ningún", "ninguna",
    "não", "sem", "nenhum", "nenhuma", "nessun", "nessuna", "senza", "impossibile", "nu", "nem", "brak", "není",
    "nelze", "не", "нет", "ни", "без", "невозможно", "δεν", "μη", "tidak", "belum", "gagal", "không", "chưa",
    "لا", "لم", "غير", "ليس", "تعذر", "فشل", "לא", "אין", "안", "못",
];
/// These negate the word just before them: "Upload failed".
#[rustfmt::skip]
const FAILURES: &[&str] = &[
    "failed", "failure", "unsuccessful", "denied", "rejected", "refused", "aborted",
    "fehlgeschlagen", "mislukt", "échoué", "falló", "falhou", "değil", "नहीं",
];
/// These negate a label whose whole value they are: "Saved: no".
const NEGATIVE_VALUES: &[&str] =
    &["no", "false", "never", "not yet", "nein", "non", "not found", "command not found", "no such file or directory"];
/// A new clause begins with these: "We found no errors and saved it".
const CONJUNCTIONS: &[&str] = &["and", "but", "so", "because", "und", "aber", "et", "mais", "pero", "но"];
/// Chinese, Japanese and Thai put these within a few characters before a word.
const PREFIXES: &[&str] = &["未", "不", "非", "無", "无", "没", "沒", "ไม่"];
const PREFIX_REACH: usize = 4;
/// Japanese, Chinese and Korean put these at the end of the clause.
const SUFFIXES: &[&str] = &[
    "ません",
    "ない",
    "なかった",
    "なし",
    "不可",
    "失敗",
    "失败",
    "不成功",
    "未完",
    "않",
    "못",
    "없",
    "실패",
    "안 됨",
];
/// A clause is looked at for no more than this many bytes, so that a long line costs no more than its length.
const REACH: usize = 200;

fn ends_clause(c: char) -> bool {
    matches!(c, '.' | ',' | ';' | ':' | '!' | '?' | '(' | ')' | '[' | ']' | '<' | '>' | '—' | '–' | '·' | '•')
        || matches!(c, '。' | '、' | '，' | '！' | '？' | '；' | '：' | '（' | '）')
}

fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    let is_break = |c: char| c.is_whitespace() || c.is_ascii_punctuation() && c != '\'';
    text.split(is_break).map(|word| word.trim_matches('\'')).filter(|word| !word.is_empty())
}

/// `before` and `after` are the rest of a folded line.
pub fn surrounds(before: &str, after: &str) -> bool {
    let (before, after) = (crate::model::text::tail(before, REACH), &after[..after.floor_char_boundary(REACH)]);
    let lead = before.rsplit(ends_clause).next().unwrap_or_default().rsplit(" - ").next().unwrap_or_default();
    let rest = after.split(ends_clause).next().unwrap_or_default();
    let value = after.trim_start().strip_prefix([':', '=', '?']).and_then(|value| value.split(ends_clause).next());
    let just_before = &lead[lead.char_indices().rev().nth(PREFIX_REACH - 1).map_or(0, |(at, _)| at)..];
    let negates = |word: &str| NEGATIONS.contains(&word) || word.ends_with("n't");

    words(lead).rev().take_while(|word| !CONJUNCTIONS.contains(word)).any(negates)
        || words(rest).next().is_some_and(|word| FAILURES.contains(&word))
        || value.is_some_and(|value| NEGATIVE_VALUES.contains(&value.trim()) || FAILURES.contains(&value.trim()))
        // A shell repeats a command that it does not know.
        || before.ends_with("not found: ") || before.ends_with("unknown command: ")
        || PREFIXES.iter().any(|prefix| just_before.contains(prefix))
        || SUFFIXES.iter().any(|suffix| rest.contains(suffix))
}
