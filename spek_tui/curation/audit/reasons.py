"""The evidence for a finding, in words that a person can check against the entry."""

from spek_tui.curation.audit.evidence import Evidence
from spek_tui.markdown.text import plural

_CLOSEST = 5


def why_missing(evidence: Evidence, key: str) -> str:
    carriers = evidence.carriers(key)
    closest = [keys for _, keys in evidence.nearest[:_CLOSEST]] if carriers else []
    carrying = sum(key in keys for keys in closest)
    if carrying > 1:
        elsewhere = f"{carrying} of the {len(closest)} closest tagged entries carry it"
    elif carrying:
        elsewhere = "a similar entry carries it"
    elif carriers:
        elsewhere = f"already on {_other_entries(carriers)}"
    else:
        elsewhere = "a new tag"
    return f"{_mentions(evidence, key)}; {elsewhere}"


def why_unsupported(evidence: Evidence, key: str) -> str:
    here = _mentions(evidence, key)
    carriers, naming = evidence.carriers(key), evidence.carriers_naming(key)
    if not carriers:
        return f"{here}, and no other entry carries it"
    if key not in evidence.profile.weights and naming * 2 > carriers:
        if carriers == 1:
            return f"{here}; the other entry with this tag names it"
        return f"{here}; {naming:,} of the {carriers:,} other entries with this tag name it"
    return f"{here}; the text has little in common with the {_other_entries(carriers)} tagged so"


def _other_entries(count: int) -> str:
    return plural(count, "other entry")


def _mentions(evidence: Evidence, key: str) -> str:
    profile = evidence.profile
    if key in profile.listed:
        return "listed on the entry's own tags line"
    places = []
    if key in profile.title:
        places.append("in the title")
    elif key in profile.name:
        places.append("in the file name")
    if count := profile.headings[key]:
        places.append(f"in {plural(count, 'heading')}")
    if count := profile.prose[key]:
        places.append(f"{_times(count)} in the text")
    elif (count := profile.code[key]) and key not in profile.languages:
        places.append(f"{_times(count)} in code or links")
    said = (
        [f"named {', '.join(places[:-1])}{' and ' * (len(places) > 1)}{places[-1]}"]
        if places
        else []
    )
    if count := profile.languages[key]:
        said.append(f"the language of {plural(count, 'code block')}")
    return ", and ".join(said) or "not named in the text"


def _times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count:,} times")
