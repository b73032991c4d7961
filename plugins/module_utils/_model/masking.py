"""Take credentials out of text, by their shape.

A credential with no telling name beside it, and too short to look random, gets through. Every repeat in a pattern
is bounded or is not tried twice, so the time is linear. Masking twice gives what masking once does.
"""

from __future__ import annotations

import re

REDACTED = "[redacted]"

# What parts two arguments: a blank, or quotes and a comma where a program prints them as a list.
_GAP = r"""(?:\\?["'],? ?\\?["']| )"""
_ARGUMENTS = rf"""{_GAP}(?:[^\s"']{{1,80}}{_GAP}){{0,12}}?"""
_ARGUMENT = r"""(?:"[^"]{1,256}"|'[^']{1,256}'|\S+?(?=\\?["'][,\])]|\s|$))"""
_BEFORE_HOST = r"(?=@(?!sha\d{3}:|v\d+\.\d)[\w(\[])"

# Each pattern follows words of which a text needs one, in lower case, to be worth the search.
_SHAPES = [
    (signs.split("|"), re.compile(pattern))
    for signs, pattern in (
        ("private key", r"(?s)(?P<keep>)-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----.*"),
        # User info in an address. On the web, digits after a host's name or before a longer path are a port.
        (
            "@",
            r"(?P<keep>://)(?:(?<!http://)(?<!https://)|(?![^/\s:]{0,128}[.\]][\w-]{0,63}:\d{1,5}/|localhost:\d|\["
            r"|[\w-]{1,63}:\d{1,5}/[^\s@/]{0,256}/))"
            rf"(?:[^/\s:]{{0,128}}:(?!\d{{1,5}}[\",])\S{{0,256}}|[^/\s:\"]{{1,256}}){_BEFORE_HOST}",
        ),
        # The same with no scheme. The names of users and roles have colons and an @ too.
        (
            "@",
            r"(?P<keep>(?<![\w.@/:-])(?<!User \")(?!(?:arn|system|oidc|serviceAccount|mailto):)(?://)?[\w.-]{1,64}:)"
            rf"(?![\w:]{{0,32}}//)[^\s\"']{{1,128}}{_BEFORE_HOST}",
        ),
        ("thin:|sqlplus", r"(?P<keep>(?i:thin:|sqlplus )\w{1,64}/)[^\s@]{1,128}(?=@)"),
        (
            "bearer|basic|negotiate",
            r"(?P<keep>\b(?i:Bearer|Basic|Negotiate) {1,8})(?=[\w+/.~-]{1,256}[\dA-Z])[\w+/=.~-]{8,}",
        ),
        (
            "authorization:|cookie:",
            r"(?P<keep>(?i:\b(?:authorization|cookie)): {0,8}(?:[A-Z][a-z]{2,12} |token )?)"
            r"(?![A-Z]?[a-z]+[ :]|\[|\d{3} )[^\s\"']+",
        ),
        # Options of well-known clients, and SQL.
        (
            "-u|-creds",
            rf"(?P<keep>(?<![^\s\"'])(?:-u|-U|--(?:proxy-)?user|--(?:src-|dest-)?creds)(?:{_GAP}|=)?[\"']?"
            r"(?!system:|\d+:\d)[^\s:%\"',]{1,64}[:%])[^\s\"']+",
        ),
        (
            "-p",
            rf"(?P<keep>\b(?:mysql\w{{0,5}}|mariadb|sshpass|login|mongo\w{{0,7}}){_ARGUMENTS}-p{_GAP}?){_ARGUMENT}",
        ),
        ("redis-cli|ldap", rf"(?P<keep>\b(?:redis-cli{_ARGUMENTS}-a|ldap[a-z]{{3,8}}{_ARGUMENTS}-w){_GAP}){_ARGUMENT}"),
        (".password", rf"(?P<keep>\.auth\.password(?:_in)?{_GAP}(?:-v|--value){_GAP}){_ARGUMENT}"),
        ("hooks.slack|bot", r"(?P<keep>hooks\.slack\.com/services/|\bbot\d{6,12}:)[\w/-]+"),
        (
            "identified by|password|passphrase",
            r"(?P<keep>(?i:identified by|password|passphrase) )(?:\\?\"[^\"\s][^\"]{0,256}\"|'[^'\s][^']{0,256}')",
        ),
        # Tokens that say what they are.
        (
            "",
            r"(?P<keep>)\b(?:(?:AKIA|ASIA)[A-Z0-9]{12,}|eyJ[\w-]{8}[\w.-]+|sha256~[\w-]{20,}|K10[0-9a-f]{64}::\S+"
            r"|(?:gh[pousr]_|github_pat_|glpat-|xox[abpr]-|sk_live_|hvs\.|do[opr]_v1_|dckr_pat_)[\w-]{12,})",
        ),
        (".", r"(?P<keep>)(?<![\w.-])(?=[a-z0-9]{6}\.)(?=[a-z.]{0,22}\d)[a-z0-9]{6}\.[a-z0-9]{16}(?![\w.-])"),
    )
]

# A name, and what joins it to its value.
_NAME = re.compile(
    r"""(?<![\w.-])(?P<name>[\w.-]{1,100})(?:
        (?P<paired>\\{0,3}["']?,?\s{0,40}\\{0,3}["']?[Vv]alue\\{0,3}["']?[:=][ ]?)
      | (?P<assigned>\\{0,3}["']?\]?[ ]{0,8}(?:=>|:=|=|%3[Dd])[ ]{0,8} | \\{0,3}["'][ ]{0,8}:[ ]{0,8})
      | (?P<listed>\\?["'],?[ ]?(?=\\?["']))
      | (?P<tag>>(?:<!\[CDATA\[)?)
      | (?P<prose>:[ \t]{1,40} | (?<=[Pp]assword)[ ](?:is[ ])?)
      | (?P<colon>:)
      | (?P<option>[ ](?:is[ ])?)
    )""",
    re.VERBOSE,
)
_VALUE = re.compile(
    r"""b?(?:"(?:[^"\\]|\\.){0,1024}"|\\{1,3}"(?:[^"\\]|\\[^"]){0,1024}\\{0,3}"|'(?:[^'\\]|\\.){0,1024}')"""
    r"""|\{[^\s}]{1,256}\}|\S{1,1024}"""
)
_NEXT_PAIR = re.compile(r"[;&,][\w.-]{1,64}=")
_TAG_VALUE = re.compile(r"[^<]{1,1024}(?=</)")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_PASSWORD = re.compile(r"\w*(?:password|passwd|passphrase)|pass|pwd?|bindpw")
_SECRET = re.compile(
    rf"{_PASSWORD.pattern}|\w*(?:secret|token|credentials?)|(?:api|access|private|secret|account|auth|master|activation)?key"
    r"|\w*(?<!by)pass|psk|sig|signature|auth|creds|jwt|salt|pin|session|sessionid|dockerconfigjson"
)
# Every name that _SECRET takes holds one of these.
_STEM = re.compile(r"pass|pw|secret|token|cred|key|psk|sig|auth|jwt|salt|pin|session|dockerconfigjson")
# A name that ends so says where a credential is, or how it is used.
_ABOUT = re.compile(
    r"file|path|dir|name|names|namespace|ref|type|mode|ttl|url|uri|endpoint|timeout|expiration|issuer|provider"
    r"|webhook|config|plugin|version|size|algorithm|audiences?|user|username|degraded|available|progressing"
)
_NO_CREDENTIAL = re.compile(
    r"(?i:true|false|null|nil|<nil>|none)|/(?:etc|var|run|opt|usr|home|tmp)/[\w./-]*|[\w./-]+\.(?:pem|key|crt)|\W?"
)
_OBJECT_NAME = re.compile(r"[a-z0-9.-]*(?:/[a-z0-9.:-]+)+|[a-z.-]+")
_FOLLOWS_OPTION = re.compile(
    r"-.*|[A-Z_]+|string|flag|option|is|was|has|must|and|or|to|not|cannot|can|requires|should|in|for|with"
)
# How the cause in a chain of errors starts: an HTTP status, a package's name, an address or a usual word.
_CAUSE = re.compile(
    r"[1-5]\d\d(?: [A-Z]|:)|(?:x509|oauth2|[a-z]{2,12}): |https?://|EOF\b"
    r"|(?:open|no|not|permission|invalid|failed|unable|cannot|context|unexpected|error) \S"
)
_PLAIN_PIECE = re.compile(r"[A-Z]?[a-z]+|(?:[A-Z][a-z]+)+|[A-Z]{1,8}|v?\d{1,5}|")
_TAG_OR_PORT = re.compile(r"v?\d{1,5}(?:[./-][\w./-]*)?(?:@sha\d{3}:\w+)?")
_LOOKS_RANDOM = re.compile(r"(?=\D*\d)(?=\d*[A-Za-z])[A-Za-z0-9+=_]{8,}|[0-9a-f]{8}(?:-[0-9a-f]{4}){4}[0-9a-f]{8}")
_HEXADECIMAL = re.compile(r"(?<![^\s\"'=])[0-9a-f]{32,128}(?![\w.-])")
_NAMES_HEXADECIMAL = re.compile(
    r"(?:ID|(?i:\bid|container|sandbox|image|boot|commit|hash|checksum|digest|fingerprint|md5|sha\d*))\W{1,5}$"
)
_LONG_RUN = re.compile(r"[A-Za-z0-9+/_-]{24,}={0,2}")
_WORDS = re.compile(r"[A-Z]?[a-z]{3,}(?:[A-Z][a-z]{2,})*\d?")
_LONG_PIECE = re.compile(r"[A-Za-z0-9+]{20,}={0,2}")


def redacted(text: str) -> str:
    lower = text.lower()
    for signs, pattern in _SHAPES:
        if any(sign in lower for sign in signs):
            text = pattern.sub(_without_value, text)
    text = _HEXADECIMAL.sub(_without_hexadecimal, text)
    return _LONG_RUN.sub(_without_random_text, _without_named_values(text) if _STEM.search(lower) else text)


def _without_value(found: re.Match[str]) -> str:
    return found[0] if found.string.startswith(REDACTED, found.end("keep")) else found["keep"] + REDACTED


def _without_hexadecimal(found: re.Match[str]) -> str:
    """Forty digits are a commit, and the word ahead of others may say that they name something."""
    is_name = len(found[0]) == 40 or _NAMES_HEXADECIMAL.search(found.string, max(0, found.start() - 20), found.start())
    return found[0] if is_name else REDACTED


def _without_named_values(text: str) -> str:
    kept, done = [], 0
    for name in _NAME.finditer(text):
        if name.start() >= done and _STEM.search(name["name"].lower()) and (end := _end_of_secret(text, name)):
            kept += [text[done : name.end()], REDACTED]
            done = end
    return "".join([*kept, text[done:]])


def _end_of_secret(text: str, name: re.Match[str]) -> int | None:
    """Where the value after this name ends, if it is a credential."""
    words, joint = [word.lower() for word in _WORD.findall(name["name"])], name.lastgroup
    is_plain_joint = joint in ("assigned", "paired", "tag")
    # Where the joint is also punctuation, the name has to end in its secret-like part.
    if not any(map(_SECRET.fullmatch, words if is_plain_joint else words[-1:])) or _ABOUT.fullmatch(words[-1]):
        return None
    found = (_TAG_VALUE if joint == "tag" else _VALUE).match(text, name.end())
    # In key="Password" value="...", the next name has the credential.
    if not found or found[0].startswith(REDACTED) or (words == ["key"] and text.startswith(" value=", found.end())):
        return None
    quoted = found[0].lstrip("b\\")[:1] in "\"'{"
    written = found[0] if quoted else _NEXT_PAIR.split(found[0], 1)[0]
    value = written.strip("\\\"'.,:;)]}")
    if _NO_CREDENTIAL.fullmatch(value) or (words in (["key"], ["secret"]) and _is_object(value, words[0])):
        return None
    # As in /etc/passwd: and in Post "https://host/token": and in an image's name.
    if text.endswith("/", 0, name.start()) and not name[0].endswith(("=", ">")):
        return None
    if not is_plain_joint and _is_wording(text, name, words, value, quoted):
        return None
    return name.end() + len(written)


def _is_wording(text: str, name: re.Match[str], words: list[str], value: str, quoted: bool) -> bool:
    """Whether a blank, a comma or a colon after the name is only part of a sentence or of a longer name."""
    joint, before = name.lastgroup, text[max(0, name.start() - 2) : name.start()]
    is_password = _PASSWORD.fullmatch(words[-1]) is not None
    is_plain = all(map(_PLAIN_PIECE.fullmatch, re.split(r"[./:_-]", value)))
    if joint == "colon":
        is_field = before.endswith(("[", "{")) or name["name"][0].isupper()
        if is_field or is_password:
            return before.endswith(":") or (not is_password and value.isdecimal())
        return before.endswith(":") or is_plain or _TAG_OR_PORT.fullmatch(value) is not None
    if name["name"].startswith("--") and not name[0].endswith((" is ", ": ")):
        return _FOLLOWS_OPTION.fullmatch(value) is not None
    if joint == "prose" and ":" in name["prose"]:
        if _CAUSE.match(text, name.end()):
            return True
        # As in "failed to get token: AccessDenied".
        is_in_sentence = len(words) == 1 and before[:1].isalpha() and before.endswith(" ")
        return not is_password and not quoted and (is_plain if is_in_sentence else value.isalpha() and is_plain)
    if joint == "prose":
        return not quoted and is_plain
    # After a blank or a comma alone, it has to look like one too. The name of a Secret or of its key may.
    is_name = words in (["secret"], ["key"]) and (value.islower() or (value.isupper() and "_" in value))
    return is_name or not _LOOKS_RANDOM.fullmatch(value)


def _is_object(value: str, word: str) -> bool:
    """Controllers log the object at hand as key="namespace/name", and a Secret as secret="namespace/name"."""
    return _OBJECT_NAME.fullmatch(value) is not None and (word == "key" or "/" in value)


def _without_random_text(run: re.Match[str]) -> str:
    """A path, or a role's name with a random end, is mostly words. It loses only a long random piece."""
    ends_a_name = run.string.endswith(".", 0, run.start()) and re.match(r"[a-z]{4,}-", run[0])
    if ends_a_name or not _is_opaque(run[0]):
        return run[0]
    words = [piece for piece in re.split(r"[/_-]", run[0]) if _WORDS.fullmatch(piece)]
    if len(words) < 2 or sum(map(len, words)) < 0.4 * len(run[0]):
        return REDACTED
    return _LONG_PIECE.sub(lambda piece: REDACTED if _is_opaque(piece[0]) else piece[0], run[0])


def _is_opaque(run: str) -> bool:
    """Random text mixes the cases closely. A gate's name, however long, is made of words."""
    mixed = [piece for piece in re.findall(r"[A-Za-z0-9+]{10,}", run) if not piece.islower() and not piece.isupper()]
    mixed = [piece for piece in mixed if not _WORDS.fullmatch(piece)]
    in_words = sum(len(word) for piece in mixed for word in re.findall(r"[A-Z]?[a-z]{4,}", piece))
    changes = sum(len(re.findall(r"[a-z][A-Z0-9]|[0-9][A-Z]", piece)) for piece in mixed)
    return changes >= 4 and in_words < 0.55 * sum(map(len, mixed))
