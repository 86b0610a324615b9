"""The evidence for a finding, in words that a person can check against the entry."""

from spek_tui.curation.audit.evidence import Evidence
from spek_tui.curation.audit.profile import Profile
from spek_tui.curation.audit.terms import key_term, tag_key, tag_term
from spek_tui.markdown.text import plural

_CLOSEST = 5
_SIGNS_SHOWN = 3


def why_missing(evidence: Evidence, tag: str) -> str:
    key = tag_key(tag)
    carriers = evidence.carriers(key)
    closest = [keys for _, keys in evidence.nearest[:_CLOSEST]] if carriers else []
    carrying = sum(key in keys for keys in closest)
    if carrying > 1:
        elsewhere = f"{carrying} of the {len(closest)} closest tagged entries carry it"
    elif carriers:
        elsewhere = f"already on {_other_entries(carriers)}"
    elif naming := evidence.others_naming(key_term(key)):
        elsewhere = f"a new tag, also named in {_other_entries(naming)}"
    else:
        elsewhere = "a new tag"
    return f"{_mentions(evidence.profile, tag)}; {elsewhere}"


def why_unsupported(evidence: Evidence, tag: str) -> str:
    key, here = tag_key(tag), _mentions(evidence.profile, tag)
    carriers, naming = evidence.carriers(key), evidence.carriers_naming(key)
    if not carriers:
        return f"{here}; no other entry carries it"
    if key_term(key) not in evidence.profile.weights and naming * 2 > carriers:
        if carriers == 1:
            return f"{here}; the other entry with this tag names it"
        return f"{here}; {naming:,} of the {carriers:,} other entries with this tag name it"
    return f"{here}; little else links it to the {_other_entries(carriers)} with this tag"


def _other_entries(count: int) -> str:
    return plural(count, "other entry")


def _mentions(profile: Profile, tag: str) -> str:
    word = tag_term(tag)
    if word in profile.listed:
        return "listed on a tags line in the text"
    said = []
    if places := _places(profile, word):
        said.append(f"named {_series(places)}")
    if count := profile.languages[word]:
        said.append(f"the language of {plural(count, 'code block')}")
    if signs := profile.areas.get(word):
        written = [profile.forms.get(sign, sign) for sign in signs[:_SIGNS_SHOWN]]
        said.append(f"speaks of {_series(written)}")
    return "; ".join(said) or "not named in the text"


def _places(profile: Profile, word: str) -> list[str]:
    places = []
    if word in profile.titled:
        places.append("in the title" if word in profile.title else "in the file name")
    if count := profile.headings[word]:
        places.append(f"in {plural(count, 'heading')}")
    if count := profile.prose[word]:
        places.append(f"{_times(count)} in the text")
    elif (count := profile.code[word]) and word not in profile.languages:
        places.append(f"{_times(count)} in code or links")
    return places


def _series(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def _times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count:,} times")
