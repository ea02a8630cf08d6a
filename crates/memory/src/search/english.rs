//! What the index knows of English.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use rust_stemmers::{Algorithm, Stemmer};

const STOP_WORDS: &str = "a about above after again all also am an and any are as at be because been before being \
    between both but by can could d did do does doing done down during each for from had has have having he her here \
    hers herself him himself his how i if in into is it its itself just ll m many me might more most much must my \
    myself no nor not of off on once only or other our ours out over own re s same shall she should so some such t \
    than that the their theirs them themselves then there these they this those through to too under until up us ve \
    very was we were what when where which while who whom whose why will with would you your yours yourself";

/// Words of any request, which do not show what it is about.
const VAGUE_WORDS: &str = "add always change check code file find fix get give go good help know let like look make \
    need never new now ok okay one please say see show take tell thank thing think try use want way work write yes";

/// Forms that no suffix rule leads to their root, which comes first.
const IRREGULAR: &str = "begin began begun,break broke broken,bring brought,build built,buy bought,catch caught,\
    child children,choose chose chosen,come came,draw drew drawn,drive drove driven,eat ate eaten,feel felt,\
    find found,fly flew flown,forget forgot forgotten,freeze froze frozen,get got gotten,give gave given,\
    go goes went gone,grow grew grown,hang hung,hear heard,hide hid hidden,hold held,index indices,keep kept,\
    know knew known,lead led,lose lost,make made,man men,mean meant,meet met,pay paid,person people,\
    rebuild rebuilt,rewrite rewrote rewritten,run ran,say said,see saw seen,sell sold,send sent,shoot shot,\
    show shown,sing sang sung,speak spoke spoken,spend spent,take took taken,teach taught,tell told,think thought,\
    throw threw thrown,understand understood,win won,woman women,write wrote written";

pub fn is_stop_word(word: &str) -> bool {
    static WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| STOP_WORDS.split(' ').collect());
    WORDS.contains(word)
}

pub fn is_vague(term: &str) -> bool {
    static STEMS: LazyLock<HashSet<String>> = LazyLock::new(|| VAGUE_WORDS.split(' ').map(stem).collect());
    STEMS.contains(term)
}

/// `word` is in lower case.
pub fn stem(word: &str) -> String {
    static ROOTS: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
        let families = IRREGULAR.split(',').filter_map(|family| family.split_once(' '));
        families.flat_map(|(root, forms)| forms.split(' ').map(move |form| (form, root))).collect()
    });
    Stemmer::create(Algorithm::English).stem(ROOTS.get(word).unwrap_or(&word)).into_owned()
}
